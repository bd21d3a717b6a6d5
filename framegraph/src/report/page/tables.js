// A table of the host's, such as why each entity is not drawn.

/** @param {Table} table */
function tableTab({ columns, rows }) {
  const count = h("span", { class: "faint" });
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      columns.map((column) => h("th", {}, column)),
    ),
  );
  // Made once, so that a key press only chooses among them.
  const made = rows.map((row) => ({
    text: row.join("\n"),
    element: h(
      "tr",
      {},
      row.map((cell) => h("td", {}, cell)),
    ),
  }));
  /** @param {(text: string) => boolean} matches */
  const draw = (matches) => {
    const shown = made.filter((row) => matches(row.text)).map((row) => row.element);
    count.textContent = `${shown.length} of ${rows.length} rows`;
    return h("table", { class: "host" }, head, h("tbody", {}, shown));
  };
  return filtered("Filter the rows", draw, [count]);
}
