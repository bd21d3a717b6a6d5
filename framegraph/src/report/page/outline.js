// The passes in order, open down to the current group; or what a search finds.

/** @param {string} query */
function outline(query) {
  if (!query.trim()) return outlineRows(0, pathTo(state.branch), 0);
  const matches = matcher(query);
  const found = [
    ...section(
      "Passes",
      passes.flatMap(({ name }, pass) => (matches(name) ? [passRow(pass, 0)] : [])),
    ),
    ...section(
      "Resources",
      resources.flatMap(({ name }, place) => (matches(name) ? [resourceRow(place)] : [])),
    ),
  ];
  return found.length ? found : [remark("Nothing matches.")];
}

/** @param {number} branch @param {number[]} open @param {number} depth @returns {HTMLElement[]} */
function outlineRows(branch, open, depth) {
  return branches[branch].members.flatMap((member) => {
    if ("pass" in member) return [passRow(member.pass, depth)];
    const isOpen = open.includes(member.branch);
    // A click on the group that is on show folds it, by going to its parent.
    const isShown =
      member.branch === state.branch && state.pass === undefined && state.resource === undefined;
    const attributes = { "data-branch": isShown ? branch : member.branch, "aria-expanded": `${isOpen}` };
    const row = outlineRow(attributes, "arrow", branches[member.branch].name, passesIn(member), depth);
    return isOpen ? [row, ...outlineRows(member.branch, open, depth + 1)] : [row];
  });
}

/** @param {number} pass @param {number} depth */
const passRow = (pass, depth) =>
  outlineRow({ "data-pass": pass }, `dot ${kindOf(passes[pass])}`, passes[pass].name, [passes[pass]], depth);

/** @param {number} place */
const resourceRow = (place) =>
  outlineRow({ "data-resource": place }, "dot resource", resources[place].name, [], 0);

/**
 * @param {Record<string, string | number>} attributes
 * @param {string} icon
 * @param {string} name
 * @param {Pass[]} timed
 * @param {number} depth
 */
function outlineRow(attributes, icon, name, timed, depth) {
  const time = timeOf(timed, mainClock);
  return h(
    "button",
    { class: "row", title: name, style: `--depth: ${depth}`, ...attributes },
    h("i", { class: icon }),
    h("span", { class: "clipped" }, name),
    time !== null && meter(duration(time), time, frameTime),
  );
}
