// The selection. It is kept in the URL, so that Back works and a view can be linked to.

/**
 * @typedef {object} State Places in the report's lists.
 * @property {string} tab
 * @property {number} branch The one that is open in the graph and the outline.
 * @property {number} [pass]
 * @property {number} [resource]
 * @property {number} [other] The resource that `resource` is compared with.
 */

/**
 * Where the graph starts: within any group that holds the whole frame, as one box tells nothing.
 * @returns {number}
 */
function startingBranch(branch = 0) {
  const [first, second] = branches[branch].members;
  return first && !second && "branch" in first ? startingBranch(first.branch) : branch;
}

let state = readAddress();

/** @returns {State} */
function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  /** @param {string} key @param {Map<?string, number>} places */
  const find = (key, places) => places.get(query.get(key));
  const pass = find("pass", passPlaces);
  const group = branches.findLastIndex((branch) => branch.name === query.get("group"));
  return {
    tab: query.get("tab") ?? "graph",
    branch: pass !== undefined ? homes[pass] : group >= 0 ? group : startingBranch(),
    pass,
    resource: find("resource", resourcePlaces),
    other: find("other", resourcePlaces),
  };
}

function address() {
  const query = new URLSearchParams({ tab: state.tab });
  if (state.pass !== undefined) query.set("pass", passes[state.pass].name);
  else if (state.branch !== startingBranch()) query.set("group", branches[state.branch].name);
  if (state.resource !== undefined) query.set("resource", resources[state.resource].name);
  if (state.other !== undefined) query.set("other", resources[state.other].name);
  return `#${query}`;
}

/** @param {Partial<State>} change */
function go(change) {
  state = { ...state, ...change };
  location.hash = address();
  render();
}

/** Selects anew, and clears the selected pass and resources. @param {Partial<State>} choice */
const choose = (choice) => go({ pass: undefined, resource: undefined, other: undefined, ...choice });

const hasChoice = () => state.pass !== undefined || state.resource !== undefined;

/** @param {number} pass */
const choosePass = (pass) => pass in passes && choose({ pass, branch: homes[pass] });

/** Stays in the open group if the resource shows there. @param {number} resource */
function chooseResource(resource) {
  const groups = usesOf[resource].map((user) => homes[user.pass]);
  const drawn = document.querySelector(`.graph [data-resource="${resource}"]`);
  choose({ resource, branch: drawn || groups.includes(state.branch) ? state.branch : (groups[0] ?? 0) });
}

/** Highlights the selection and its neighbours, all over the page. */
function highlight() {
  const { pass, resource, other } = state;
  const chosen = [`[data-pass="${pass}"]`, `[data-resource="${resource}"]`, `[data-resource="${other}"]`];
  const touching = [`[data-passes~="${pass}"]`, `[data-resources~="${resource}"]`];
  const sources = pass === undefined ? [] : passes[pass].after.map((edge) => passPlaces.get(edge.pass));
  const users = resource === undefined ? [] : usesOf[resource].map((user) => user.pass);
  const related = new Set([...sources, ...users].map(String));
  document.querySelectorAll(".chosen, .touching").forEach((it) => it.classList.remove("chosen", "touching"));
  document.querySelectorAll(chosen.join()).forEach((it) => it.classList.add("chosen"));
  document.querySelectorAll(touching.join()).forEach((it) => it.classList.add("touching"));
  for (const element of document.querySelectorAll("[data-pass]")) {
    if (related.has(element.getAttribute("data-pass") ?? "")) element.classList.add("touching");
  }
}
