// The report as `html.rs` packs it, and indices derived from it. Names are used only as keys of Maps.

/**
 * @typedef {{op: string, why: string}} Decision
 * @typedef {{resource: string, version: number, access: string, binding: ?string, mip: ?number,
 *   layer: ?number, load: ?Decision, store: ?Decision}} Use
 * @typedef {{pass: string, resource: string, data: boolean}} Edge
 * @typedef {{name: string, kind: string, culled: boolean, why: string, reads: Use[], writes: Use[],
 *   after: Edge[], cpu_us: ?number, gpu_us: ?number}} Pass
 * @typedef {{format: string, size: number[], mips: number, layers: number}} TextureShape
 * @typedef {{name: string, origin: string, texture: ?TextureShape, bytes: number, usage: string[],
 *   lifetime: ?number[], allocation: ?number, why: string}} Resource
 * @typedef {Resource & {lifetime: number[], allocation: number}} Tenant A live transient.
 * @typedef {{title: string, columns: string[], rows: string[][]}} Table
 * @typedef {{pass: number} | {branch: number}} Member
 * @typedef {{name: string, members: Member[], labels: string[], svg: string}} Branch The frame, or a group.
 * @typedef {{pass: number, write: number, layer: ?number, legend: string, image: number}} Picture
 * @typedef {{passes: Pass[], resources: Resource[], tables: Table[],
 *   memory: {with_reuse: number, without_reuse: number}}} FrameReport
 * @typedef {"cpu_us" | "gpu_us"} Clock
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{report: FrameReport, branches: Branch[], whole: string, pictures: Picture[], images: string[]}} */
const { report, branches, whole, pictures, images } = JSON.parse(byId("data").textContent);
const { passes, resources, memory } = report;

/** @param {{name: string}[]} items */
const placesOf = (items) => new Map(items.map((item, place) => [item.name, place]));
const passPlaces = placesOf(passes);
const resourcePlaces = placesOf(resources);

/** @type {number[]} By pass, the branch that holds it. */
const homes = [];
/** @type {number[]} By branch, the same. */
const parents = [];
branches.forEach(({ members }, branch) => {
  for (const member of members) {
    if ("pass" in member) homes[member.pass] = branch;
    else parents[member.branch] = branch;
  }
});

/** @type {{pass: number, use: Use, writes: boolean}[][]} By resource, its uses in order. */
const usesOf = resources.map(() => []);
passes.forEach(({ reads, writes }, pass) => {
  for (const use of [...reads, ...writes]) {
    usesOf[resourcePlaces.get(use.resource) ?? -1]?.push({ pass, use, writes: writes.includes(use) });
  }
});

/** @param {Resource} resource @returns {resource is Tenant} */
const isTenant = (resource) => resource.allocation !== null && resource.lifetime !== null;

/** For each allocation, the resources that alias it. */
const tenants = Map.groupBy(
  resources.filter(isTenant).sort((a, b) => a.lifetime[0] - b.lifetime[0]),
  (tenant) => tenant.allocation,
);

/** The path from the frame down to a branch. @param {number} branch @returns {number[]} */
const pathTo = (branch) => (branch in parents ? [...pathTo(parents[branch]), branch] : [0]);

/** The passes in a member, at any depth. @param {Member} member @returns {Pass[]} */
const passesIn = (member) =>
  "pass" in member ? [passes[member.pass]] : branches[member.branch].members.flatMap(passesIn);

/** The total time of some passes, or null if none was timed. @param {Pass[]} some @param {Clock} clock */
function timeOf(some, clock) {
  const times = some.flatMap((pass) => pass[clock] ?? []);
  return times.length ? times.reduce((sum, time) => sum + time) : null;
}

/** @type {Clock} The one to show where there is room for one. */
const mainClock = timeOf(passes, "gpu_us") === null ? "cpu_us" : "gpu_us";
const frameTime = timeOf(passes, mainClock);
