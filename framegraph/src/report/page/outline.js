// The outline: the passes in order, expanded down to the current group, or the results of a search.

/** @param {string} query */
function outline(query) {
  if (!query.trim()) return outlineRows(0, pathTo(state.branch), 0);
  const matches = matcher(query);
  const foundPasses = passes.flatMap(({ name }, pass) => (matches(name) ? [passRow(pass, name, 0)] : []));
  const foundResources = resources.flatMap(({ name }, place) =>
    matches(name) ? [outlineRow({ "data-resource": place, title: name }, "dot resource", name, [], 0)] : [],
  );
  const found = [...section("Passes", foundPasses), ...section("Resources", foundResources)];
  return found.length ? found : [remark("Nothing matches.")];
}

/** @param {number} branch @param {number[]} open @param {number} depth @returns {HTMLElement[]} */
function outlineRows(branch, open, depth) {
  const { members, labels } = branches[branch];
  return members.flatMap((member, place) => {
    if ("pass" in member) return [passRow(member.pass, labels[place], depth)];
    const isOpen = open.includes(member.branch);
    // A click on the group that is on show folds it, by going to its parent.
    const isShown = member.branch === state.branch && !hasChoice();
    const title = branches[member.branch].name;
    const attributes = {
      "data-branch": isShown ? branch : member.branch,
      "aria-expanded": `${isOpen}`,
      title,
    };
    const row = outlineRow(attributes, "arrow", labels[place], passesIn(member), depth);
    return isOpen ? [row, ...outlineRows(member.branch, open, depth + 1)] : [row];
  });
}

/** @param {number} place @param {string} label @param {number} depth */
function passRow(place, label, depth) {
  const pass = passes[place];
  return outlineRow({ "data-pass": place, title: pass.name }, `dot ${kindOf(pass)}`, label, [pass], depth);
}

/**
 * @param {Record<string, string | number>} attributes
 * @param {string} icon
 * @param {string} label
 * @param {Pass[]} timed
 * @param {number} depth
 */
function outlineRow(attributes, icon, label, timed, depth) {
  const time = timeOf(timed, mainClock);
  return h(
    "button",
    { class: "row", style: `--depth: ${depth}`, ...attributes },
    h("i", { class: icon }),
    h("span", { class: "clipped" }, label),
    time !== null && meter(duration(time), time, frameTime),
  );
}
