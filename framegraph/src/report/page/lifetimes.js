// The lifetimes tab: a grid of passes by resources. Only uses are elements, as most cells are empty.

function lifetimesTab() {
  const orders = [
    h("option", { value: "use" }, "By first use"),
    h("option", { value: "memory" }, "By shared memory"),
  ];
  const order = h("select", { "aria-label": "Order of the rows" }, orders);
  const marks = [
    ["read", "R", "reads"],
    ["write", "W", "writes"],
    ["write clear", "C", "clears, then writes"],
  ];
  const key = marks.map(([kind, letter, text]) =>
    h("span", {}, h("b", { class: `mark ${kind}` }, letter), text),
  );
  /** @param {(text: string) => boolean} matches */
  const draw = (matches) => {
    const start = (/** @type {number} */ place) => resources[place].lifetime?.[0] ?? passes.length;
    const slot = (/** @type {number} */ place) => resources[place].allocation ?? resources.length;
    const rows = [...resources.keys()].filter((place) =>
      matches(`${resources[place].name} ${shapeOf(resources[place])}`),
    );
    rows.sort((a, b) => (order.value === "memory" && slot(a) - slot(b)) || start(a) - start(b));
    return rows.length ? lifetimeGrid(rows) : remark("Nothing matches.");
  };
  const footer = h(
    "div",
    { class: "bar key" },
    key,
    "one number and colour: one piece of memory; grey: outlives the frame",
  );
  return [...filtered("Filter by resource or format", draw, [order]), footer];
}

/** @param {number[]} rows Resources. A filter also hides the passes that use none of them. */
function lifetimeGrid(rows) {
  const users = new Set(rows.flatMap((row) => usesOf[row].map((user) => user.pass)));
  const shown = [...passes.keys()].filter((pass) => rows.length === resources.length || users.has(pass));
  const columns = new Map(shown.map((pass, column) => [pass, column]));
  const span = (/** @type {number} */ first, last = first) =>
    `--first: ${columns.get(first)}; --last: ${columns.get(last)}`;

  /** @param {number} pass */
  const column = (pass) =>
    h(
      "button",
      {
        class: `column ${kindOf(passes[pass])}`,
        "data-pass": pass,
        title: passes[pass].name,
        style: span(pass),
      },
      passes[pass].name,
    );
  const bands = shown.flatMap((pass, place) => {
    if (place > 0 && homes[shown[place - 1]] === homes[pass]) return [];
    let end = place;
    while (homes[shown[end + 1]] === homes[pass]) end++;
    const { name } = branches[homes[pass]];
    return homes[pass]
      ? [h("span", { class: "band", title: name, style: span(pass, shown[end]) }, h("span", {}, name))]
      : [];
  });

  /** @param {number} place */
  const row = (place) => {
    const resource = resources[place];
    const cells = [...Map.groupBy(usesOf[place], (user) => user.pass)].map(([pass, uses]) => {
      const write = uses.find((user) => user.writes)?.use;
      const [kind, letter] = !write
        ? ["read", "R"]
        : write.load?.op === "clear"
          ? ["write clear", "C"]
          : ["write", "W"];
      const title = `${passes[pass].name}: ${uses.map((user) => mannerOf(user.use)).join("; ")}`;
      const style = span(pass);
      return h(
        "b",
        { class: `mark ${passes[pass].culled ? "culled" : kind}`, "data-pass": pass, title, style },
        letter,
      );
    });
    const title = `${resource.name}: ${shapeOf(resource)}`;
    const label = h(
      "button",
      { class: "label", "data-resource": place, title },
      h("span", { class: "clipped" }, resource.name),
      h("span", { class: "slot" }, resource.allocation === null ? "" : `${resource.allocation}`),
    );
    const life = resource.lifetime;
    const bar =
      life && h("span", { class: "life", "data-resource": place, title, style: span(life[0], life[1]) });
    return h("div", { class: "track", style: tint(resource) }, label, bar, cells);
  };

  const stripes = shown.map((pass) => h("span", { class: "stripe", "data-passes": pass, style: span(pass) }));
  const head = h("div", { class: "head" }, h("div", { class: "label" }), bands, shown.map(column));
  return h("div", { class: "grid", style: `--columns: ${shown.length}` }, head, stripes, rows.map(row));
}
