// Each texture after each pass: as thumbnails, as a tab, and enlarged.

/** @param {Picture} picture */
const useIn = (picture) => passes[picture.pass].writes[picture.write];

const picturesByUse = Map.groupBy(pictures, useIn);
const picturesByResource = Map.groupBy(pictures, (picture) => useIn(picture).resource);
const picturesByPass = Map.groupBy(pictures, (picture) => picture.pass);

/** Such as "mip 2", or nothing. @param {Picture} picture */
function partOf(picture) {
  const { mip } = useIn(picture);
  return [mip !== null && `mip ${mip}`, picture.layer !== null && `layer ${picture.layer}`]
    .filter(Boolean)
    .join(", ");
}

/** @param {Picture} picture */
function imageOf(picture) {
  const image = h("img", {
    loading: "lazy",
    alt: `${useIn(picture).resource} after ${passes[picture.pass].name}`,
  });
  image.src = images[picture.image];
  return image;
}

/** @param {Picture} picture @param {Child[]} caption */
function thumbnail(picture, caption) {
  const button = h("button", { class: "picture", title: "Enlarge" }, imageOf(picture));
  button.addEventListener("click", () => enlarge(picture));
  return h("figure", {}, button, h("figcaption", {}, joined(caption.filter(Boolean), " · ")));
}

/** Shows a picture, with steps to the same texture after other passes. @param {Picture} picture */
function enlarge(picture) {
  const viewer = /** @type {HTMLDialogElement} */ (byId("viewer"));
  const { resource } = useIn(picture);
  const series = picturesByResource.get(resource) ?? [];
  const place = series.indexOf(picture);
  const step = (/** @type {number} */ by) => enlarge(series[(place + by + series.length) % series.length]);
  const heading = [h("code", {}, resource), " after ", h("code", {}, passes[picture.pass].name)];
  const controls = [
    action("←", "Earlier", () => step(-1)),
    `${place + 1} of ${series.length}`,
    action("→", "Later", () => step(1)),
    action("Close", "Close", () => viewer.close()),
  ];
  viewer.replaceChildren(
    h("div", { class: "bar" }, h("h2", {}, heading), controls),
    imageOf(picture),
    remark([partOf(picture), picture.legend, "NaN shows as magenta"].filter(Boolean).join(" · ")),
  );
  viewer.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") step(key === "ArrowLeft" ? -1 : 1);
  };
  viewer.onclick = ({ target }) => target === viewer && viewer.close();
  if (!viewer.open) viewer.showModal();
  viewer.focus();
}

function picturesTab() {
  if (!pictures.length)
    return [remark("This report has no pictures. A capture of a running frame has them.")];
  return filtered("Filter by pass or texture", (matches) => {
    const shown = pictures.filter((picture) =>
      matches(`${passes[picture.pass].name} ${useIn(picture).resource}`),
    );
    /** @param {Picture} picture */
    const figure = (picture) => {
      const resource = h(
        "div",
        {},
        joined([resourceLink(useIn(picture).resource), partOf(picture)].filter(Boolean), " · "),
      );
      return thumbnail(picture, [h("div", {}, passLink(passes[picture.pass].name), resource)]);
    };
    return shown.length ? h("div", { class: "gallery" }, shown.map(figure)) : remark("Nothing matches.");
  });
}
