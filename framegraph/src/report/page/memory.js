// The memory tab: the bytes that aliasing saves, and the resources in each allocation.

function memoryTab() {
  const lasting = resources.filter((resource) => resource.lifetime && !isTenant(resource));
  const alive = passes.map(() => 0);
  for (const { lifetime, bytes } of resources.filter(isTenant)) {
    for (let pass = lifetime[0]; pass <= lifetime[1] && pass < passes.length; pass++) alive[pass] += bytes;
  }
  const peak = alive.reduce((most, size) => Math.max(most, size), 0);

  /** @param {string} label @param {number} size */
  const total = (label, size) =>
    lane(
      [label],
      size,
      h("span", { class: "amount", style: `width: ${percent(size, memory.without_reuse)}` }),
    );
  /** @param {number} size @param {number} pass */
  const column = (size, pass) =>
    h("span", {
      "data-pass": pass,
      title: `${passes[pass].name}: ${bytes(size)}`,
      style: `--part: ${percent(size, peak)}`,
    });
  /** @param {Resource} resource */
  const turn = (resource) => {
    const [first, last] = resource.lifetime ?? [0, 0];
    const [left, width] = [percent(first, passes.length), percent(last + 1 - first, passes.length)];
    const style = `${tint(resource)}; left: ${left}; width: ${width}`;
    const place = resourcePlaces.get(resource.name) ?? -1;
    return h(
      "button",
      { class: "turn", "data-resource": place, title: resource.name, style },
      h("span", { class: "clipped" }, resource.name),
    );
  };
  /** @param {Tenant[]} sharers */
  const allocation = (sharers) => {
    const slot = h("span", { class: "slot", style: tint(sharers[0]) }, `${sharers[0].allocation}`);
    return lane([slot, " ", shapeOf(sharers[0])], sharers[0].bytes, sharers.map(turn));
  };
  const largestFirst = [...tenants.values()].sort((a, b) => b[0].bytes - a[0].bytes);

  const content = [
    ...section("Transient memory", [
      total("Without reuse", memory.without_reuse),
      total("With reuse", memory.with_reuse),
      total("Most alive at once", peak),
    ]),
    ...section("Alive at each pass", [
      lane(["From the first pass to the last"], peak, h("div", { class: "chart" }, alive.map(column))),
    ]),
    ...section("Each piece of memory, and who has it when", largestFirst.map(allocation)),
    ...section(
      "Outlive the frame, and are not counted above",
      lasting.map((it) => lane([resourceLink(it.name), " ", shapeOf(it)], it.bytes, turn(it))),
    ),
  ];
  return [h("div", { class: "scroll padded" }, content)];
}

/** @param {Child[]} label @param {number} size @param {Child | Child[]} content */
const lane = (label, size, content) =>
  h(
    "div",
    { class: "lane" },
    h("span", {}, label),
    h("span", { class: "number" }, bytes(size)),
    h("div", {}, content),
  );
