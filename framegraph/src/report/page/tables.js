// A table of the host's, such as why each entity is not drawn.

/** @param {Table} table */
function tableTab({ columns, rows }) {
  /** @param {"th" | "td"} tag @param {string[]} texts */
  const cells = (tag, texts) => texts.map((text) => h(tag, {}, text));
  const count = h("span", { class: "faint" });
  const head = h("thead", {}, h("tr", {}, cells("th", columns)));
  // Made once, so that a key press only chooses among them.
  const made = rows.map((row) => {
    const element = h("tr", {}, cells("td", row));
    element.addEventListener("click", () => showRow(columns, row));
    return { text: row.join("\n"), element };
  });
  /** @param {(text: string) => boolean} matches */
  const draw = (matches) => {
    const shown = made.filter((row) => matches(row.text)).map((row) => row.element);
    count.textContent = `${shown.length} of ${rows.length} rows`;
    return h("table", { class: "host" }, head, h("tbody", {}, shown));
  };
  return filtered("Filter the rows", draw, [count]);
}

/** With many columns, a row reads better downwards. @param {string[]} columns @param {string[]} row */
function showRow([kind, ...columns], [name, ...cells]) {
  const list = facts(columns.map((column, place) => [column, cells[place]]));
  byId("details").replaceChildren(h("div", {}, heading(kind, name), list));
}
