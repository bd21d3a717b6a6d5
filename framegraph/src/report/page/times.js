// CPU and GPU time, for each group and each pass.

function timesTab() {
  if (frameTime === null) return [remark("This report has no times. A capture of a running frame has them.")];
  const orders = [
    ["", "In order of running"],
    ["gpu_us", "Most GPU time first"],
    ["cpu_us", "Most CPU time first"],
  ];
  const order = h(
    "select",
    { "aria-label": "Order of the rows" },
    orders.map(([value, text]) => h("option", { value }, text)),
  );
  const groups = [...branches.keys()].filter((branch) => branch in parents);

  /** @param {string} title @param {Member[]} members @param {(text: string) => boolean} matches */
  const table = (title, members, matches) => {
    const rows = members.flatMap((member) => {
      const link = "pass" in member ? passLink(passes[member.pass].name) : branchLink(member.branch);
      const inside = passesIn(member);
      return matches(link.textContent)
        ? [{ link, gpu_us: timeOf(inside, "gpu_us"), cpu_us: timeOf(inside, "cpu_us") }]
        : [];
    });
    const sorted = /** @type {Clock | ""} */ (order.value);
    if (sorted) rows.sort((a, b) => (b[sorted] ?? 0) - (a[sorted] ?? 0));
    const cells = /** @type {Clock[]} */ (["gpu_us", "cpu_us"]).map((clock) => {
      const most = rows.reduce((most, row) => Math.max(most, row[clock] ?? 0), 0);
      return rows.map((row) => h("td", {}, meter(duration(row[clock]), row[clock], most)));
    });
    const head = h(
      "tr",
      {},
      [title, "GPU", "CPU, to record it"].map((text) => h("th", {}, text)),
    );
    const body = rows.map(({ link }, row) => h("tr", {}, h("td", {}, link), cells[0][row], cells[1][row]));
    return rows.length > 0 && h("table", { class: "times" }, h("thead", {}, head), h("tbody", {}, body));
  };
  /** @param {(text: string) => boolean} matches */
  const draw = (matches) =>
    h(
      "div",
      {},
      mainClock === "cpu_us" && remark("There are no GPU times: they need a device with TIMESTAMP_QUERY."),
      table(
        "Group, with all that it holds",
        groups.map((branch) => ({ branch })),
        matches,
      ),
      table(
        "Pass",
        passes.map((_, pass) => ({ pass })),
        matches,
      ),
    );
  return filtered("Filter by pass or group", draw, [order]);
}
