// The details panel of the selected pass, resource or group.

function details() {
  if (state.pass !== undefined) return passDetails(passes[state.pass], state.pass);
  if (state.resource !== undefined) return resourceDetails(resources[state.resource], state.resource);
  return branchDetails(state.branch);
}

/** @param {string} kind @param {string} name */
const heading = (kind, name) => [h("div", { class: "kind" }, kind), h("h2", {}, name)];

/** A section with a title, or nothing if it has no items. @param {string} title @param {Child[]} items */
const section = (title, items) => (items.length ? [h("h3", {}, title), ...items] : []);

/** @param {string} why */
const reason = (why) => h("p", { class: "why" }, prose(why));

/** @param {Pass[]} some @returns {[string, Child][]} */
function timeFacts(some) {
  return /** @type {const} */ ([
    ["GPU", "gpu_us"],
    ["CPU", "cpu_us"],
  ]).map(([label, clock]) => {
    const [time, all] = [timeOf(some, clock), timeOf(passes, clock)];
    const share =
      time && all && some.length < passes.length ? `, ${((100 * time) / all).toFixed(1)}% of the frame` : "";
    return [label, time !== null && duration(time) + share];
  });
}

/** One use, under the name of its pass or of its resource. @param {Child[]} title @param {Use} use */
function useCard(title, use) {
  /** @param {?Decision} decision */
  const decided = (decision) =>
    decision &&
    h(
      "div",
      { class: "decision" },
      h("b", {}, decision.op === "none" ? "no load" : decision.op),
      h("span", {}, prose(decision.why)),
    );
  const shown = picturesByUse.get(use) ?? [];
  return h(
    "div",
    { class: "use" },
    h("div", {}, title),
    h("div", { class: "faint" }, mannerOf(use)),
    decided(use.load),
    decided(use.store),
    shown.length > 0 &&
      h(
        "div",
        { class: "gallery" },
        shown.map((it) => thumbnail(it, [partOf(it), it.legend])),
      ),
  );
}

/** @param {Pass} pass @param {number} place */
function passDetails(pass, place) {
  /** @param {Use} use */
  const card = (use) => {
    const resource = resources[resourcePlaces.get(use.resource) ?? -1];
    return useCard(
      [resourceLink(use.resource), " ", resource && h("span", { class: "faint" }, shapeOf(resource))],
      use,
    );
  };
  /** @param {string} other @param {Edge} edge */
  const edge = (other, { resource, data }) =>
    h(
      "div",
      { class: "line" },
      passLink(other),
      data ? " for " : " as a read precedes the overwrite of ",
      resourceLink(resource),
    );
  const waiting = passes.flatMap((later) =>
    later.after.filter((it) => it.pass === pass.name).map((it) => edge(later.name, it)),
  );
  return [
    ...heading(`${pass.culled ? "dropped " : ""}${pass.kind} pass`, pass.name),
    reason(pass.why),
    facts([
      ["Order", `${place + 1} of ${passes.length}`],
      ["Group", homes[place] > 0 && branchLink(homes[place])],
      ...timeFacts([pass]),
    ]),
    ...section("Writes", pass.writes.map(card)),
    ...section("Reads", pass.reads.map(card)),
    ...section(
      "Waits for",
      pass.after.map((it) => edge(it.pass, it)),
    ),
    ...section("Awaited by", waiting),
  ];
}

/** @param {Resource} resource @param {number} place */
function resourceDetails(resource, place) {
  const sharers = isTenant(resource)
    ? (tenants.get(resource.allocation) ?? []).filter((it) => it !== resource)
    : [];
  const cards = usesOf[place].map(({ pass, use, writes }) => {
    const verb = `${passes[pass].culled ? " (dropped)" : ""} ${writes ? "writes" : "reads"} it`;
    return useCard([passLink(passes[pass].name), verb], use);
  });
  return [
    ...heading(`${resource.origin} ${resource.texture ? "texture" : "buffer"}`, resource.name),
    reason(resource.why),
    facts([
      ["Shape", shapeOf(resource)],
      ["Memory", bytes(resource.bytes)],
      ["Usage", resource.usage.join(" | ")],
      [
        "Alive",
        resource.lifetime &&
          joined(
            resource.lifetime.map((end) => passLink(passes[end]?.name ?? "")),
            " to ",
          ),
      ],
      ["Shares with", sharers.length > 0 && fewOf(sharers.map((it) => resourceLink(it.name)))],
    ]),
    ...section("Does it share memory with…", comparison(resource)),
    ...section("Uses", cards),
  ];
}

/** A list that is folded if it is long. @param {Child[]} items */
function fewOf(items) {
  const list = joined(items, ", ");
  return items.length > 4 ? h("details", {}, h("summary", {}, `${items.length} others`), list) : list;
}

/** @param {Resource} resource */
function comparison(resource) {
  const options = resources.map(
    (other, place) => other !== resource && h("option", { value: place }, other.name),
  );
  const prompt = h("option", { value: "" }, "Choose a resource, or Shift-click one");
  const select = h("select", { id: "other", "aria-label": "The other resource" }, prompt, options);
  select.value = String(state.other ?? "");
  select.addEventListener("change", () => {
    go({ other: select.value ? Number(select.value) : undefined });
    byId("other").focus();
  });
  const other = resources[state.other ?? -1];
  return [
    select,
    other && other !== resource && h("p", { class: "why", id: "verdict" }, whyShared(resource, other)),
  ];
}

/** @param {number} branch */
function branchDetails(branch) {
  const inside = passesIn({ branch });
  const shown = inside
    .map((pass) => picturesByPass.get(passPlaces.get(pass.name) ?? -1)?.[0])
    .findLast(Boolean);
  const timed = inside.filter((pass) => pass[mainClock] !== null);
  const slowest = timed.sort((a, b) => (b[mainClock] ?? 0) - (a[mainClock] ?? 0)).slice(0, 8);
  /** @param {Pass} pass */
  const timeRow = (pass) =>
    h(
      "div",
      { class: "line split" },
      passLink(pass.name),
      meter(duration(pass[mainClock]), pass[mainClock], slowest[0][mainClock]),
    );
  /** @param {Pass} pass */
  const droppedRow = (pass) => h("div", { class: "line" }, passLink(pass.name), " was ", prose(pass.why));
  return [
    ...heading(branch ? "group" : "overview", branches[branch].name),
    facts([["Passes", `${inside.length}`], ...timeFacts(inside)]),
    ...section(
      "Last picture",
      shown ? [thumbnail(shown, [resourceLink(useIn(shown).resource), shown.legend])] : [],
    ),
    ...section(`Slowest on the ${mainClock === "gpu_us" ? "GPU" : "CPU"}`, slowest.map(timeRow)),
    ...section("Dropped", inside.filter((pass) => pass.culled).map(droppedRow)),
    remark("Click a pass or a resource to see what was decided for it, and why."),
  ];
}
