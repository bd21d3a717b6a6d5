// Builds the page, and turns clicks and keys into selections.

/** @typedef {{parts: Node[], update?: () => void}} View */

const CHOOSABLE = "[data-pass], [data-resource], [data-branch]";

/** @type {{id: string, title: string, make: () => View}[]} */
const tabs = [
  { id: "graph", title: "Graph", make: graphTab },
  { id: "lifetimes", title: "Lifetimes", make: () => ({ parts: lifetimesTab() }) },
  { id: "memory", title: "Memory", make: () => ({ parts: memoryTab() }) },
  { id: "time", title: "Time", make: () => ({ parts: timesTab() }) },
  { id: "pictures", title: "Pictures", make: () => ({ parts: picturesTab() }) },
  ...report.tables.map((table, place) => ({
    id: `table${place + 1}`,
    title: table.title,
    make: () => ({ parts: tableTab(table) }),
  })),
];

/** @type {Map<string, View & {panel: HTMLElement}>} Each is made when it is first shown. */
const views = new Map();
const search = /** @type {HTMLInputElement} */ (byId("search"));

function render() {
  const tab = tabs.find(({ id }) => id === state.tab) ?? tabs[0];
  let view = views.get(tab.id);
  if (!view) {
    const made = tab.make();
    view = { ...made, panel: h("section", { id: tab.id, role: "tabpanel" }, made.parts) };
    views.set(tab.id, view);
    byId("tabs").after(view.panel);
  }
  views.forEach(({ panel }, id) => (panel.hidden = id !== tab.id));
  [...byId("tabs").children].forEach((button, place) => (button.ariaSelected = `${tabs[place] === tab}`));
  view.update?.();
  byId("outline").replaceChildren(h("div", {}, outline(search.value)));
  byId("details").replaceChildren(h("div", {}, details()));
  byId("details").scrollTo(0, 0);
  highlight();
  reveal(byId("outline").querySelector(".chosen"));
  // The headings of the lifetimes are always in sight, so they do not count.
  const chosen = [...view.panel.querySelectorAll(".chosen:not(.column, .label)")];
  if (!chosen.some(inSight)) reveal(chosen[0]);
}

/** @param {Element} element */
function inSight(element) {
  const [inner, outer] = [element, element.closest(".scroll, #outline") ?? element].map((it) =>
    it.getBoundingClientRect(),
  );
  return (
    inner.right > outer.left &&
    inner.left < outer.right &&
    inner.bottom > outer.top &&
    inner.top < outer.bottom
  );
}

/** Scrolls to an element that is out of sight. @param {Element | null | undefined} element */
function reveal(element) {
  if (element && !inSight(element)) element.scrollIntoView({ block: "center", inline: "center" });
}

function totals() {
  const dropped = passes.filter((pass) => pass.culled).length;
  const saved = memory.without_reuse ? 1 - memory.with_reuse / memory.without_reuse : 0;
  const pairs = [
    ["passes", `${passes.length - dropped}${dropped ? ` + ${dropped} dropped` : ""}`],
    ["resources", `${resources.length}`],
    ["GPU", duration(timeOf(passes, "gpu_us"))],
    ["CPU", duration(timeOf(passes, "cpu_us"))],
    ["memory with reuse", bytes(memory.with_reuse)],
    ["without", bytes(memory.without_reuse)],
    ["saved", `${(100 * saved).toFixed(0)}%`],
  ];
  return pairs.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)));
}

document.addEventListener("click", ({ target, shiftKey }) => {
  const element = target instanceof Element && target.closest(CHOOSABLE);
  if (!element) return;
  const [pass, resource, branch] = ["pass", "resource", "branch"].map((key) =>
    Number(element.getAttribute(`data-${key}`) ?? -1),
  );
  if (branch in branches) choose({ branch });
  else if (!(resource in resources)) choosePass(pass);
  else if (shiftKey && state.resource !== undefined) go({ other: resource });
  else chooseResource(resource);
});

document.addEventListener("keydown", (event) => {
  const busy = event.target instanceof Element && event.target.closest("input[type=search], select, dialog");
  if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
  if (step && state.pass !== undefined) choosePass(state.pass + step);
  else if (event.key === "Escape")
    choose({ branch: hasChoice() ? state.branch : (parents[state.branch] ?? 0) });
  else if (event.key === "/") search.focus();
  else return;
  event.preventDefault();
});

window.addEventListener("hashchange", () => {
  if (location.hash === address()) return;
  state = readAddress();
  render();
});

search.addEventListener("input", render);
byId("home").addEventListener("click", () => choose({ tab: "graph", branch: startingBranch() }));
byId("totals").append(...totals());
for (const { id, title } of tabs) {
  const button = h("button", { role: "tab", class: "clipped", title, "data-tab": id }, title);
  button.addEventListener("click", () => go({ tab: id }));
  byId("tabs").append(button);
}
render();
