// DOM and formatting helpers. Text from the report enters the page only as text nodes.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, visible(String(value)));
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/** The twin of `visible` in `text.rs`. @param {string} text */
function visible(text) {
  const short = new Map([
    ["\n", "\\n"],
    ["\r", "\\r"],
    ["\t", "\\t"],
  ]);
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu,
    (letter) => short.get(letter) ?? `\\u{${letter.charCodeAt(0).toString(16)}}`,
  );
}

/** @param {number} count */
function bytes(count) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${(count / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {?number} microseconds */
function duration(microseconds) {
  if (microseconds === null) return "–";
  return microseconds < 999.5 ? `${microseconds.toFixed(0)} µs` : `${(microseconds / 1e3).toFixed(2)} ms`;
}

/** @param {number} part @param {number} all */
const percent = (part, all) => `${all ? (100 * part) / all : 0}%`;

/** @param {Resource} resource */
function shapeOf({ texture, bytes: size }) {
  if (!texture) return `buffer of ${bytes(size)}`;
  const mips = texture.mips > 1 ? `, ${texture.mips} mips` : "";
  const layers = texture.layers > 1 ? `, ${texture.layers} layers` : "";
  return `${texture.format} ${texture.size.join("×")}${mips}${layers}`;
}

/** @param {Use} use */
function mannerOf({ access, binding, mip, layer, version }) {
  const parts = [mip !== null && `mip ${mip}`, layer !== null && `layer ${layer}`, `version ${version}`];
  return [binding ? `${access} as ${binding}` : access, ...parts].filter(Boolean).join(", ");
}

/** @param {Pass} pass */
const kindOf = (pass) => (pass.culled ? "culled" : pass.kind);

/** A colour for each allocation, with neighbours far apart. @param {Resource} resource */
const tint = ({ allocation }) =>
  allocation === null ? "--tint: #d9dde3" : `--tint: oklch(86% 0.09 ${(allocation * 137.5 + 250) % 360})`;

/** @param {string} name */
const passLink = (name) => h("button", { class: "link", "data-pass": passPlaces.get(name) ?? -1 }, name);

/** @param {string} name */
const resourceLink = (name) =>
  h("button", { class: "link resource", "data-resource": resourcePlaces.get(name) ?? -1 }, name);

/** @param {number} branch */
const branchLink = (branch) => h("button", { class: "link", "data-branch": branch }, branches[branch].name);

/** @param {Child[]} items @param {string} separator */
const joined = (items, separator) => items.flatMap((item, place) => (place ? [separator, item] : [item]));

/** A reason, with the names in its backticks as links. @param {string} text */
function prose(text) {
  return text.split(/(`[^`]*`)/).map((piece, place) => {
    const name = piece.slice(1, -1);
    if (place % 2 === 0) return piece;
    // A name that is both a pass's and a resource's could lead to the wrong one.
    if (passPlaces.has(name) && resourcePlaces.has(name)) return h("code", {}, name);
    return passPlaces.has(name) ? passLink(name) : resourcePlaces.has(name) ? resourceLink(name) : piece;
  });
}

/** A list of names and values, without the pairs that have no value. @param {[string, Child | Child[]][]} pairs */
const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.flatMap(([term, value]) => (value ? [h("dt", {}, term), h("dd", {}, value)] : [])),
  );

/** A text with a bar behind it. @param {string} text @param {?number} part @param {?number} all */
const meter = (text, part, all) =>
  h("span", { class: "meter", style: `--part: ${percent(part ?? 0, all ?? 0)}` }, text);

/** Tells whether a text has all the words of a query. @param {string} query */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/);
  return (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
}

/**
 * A tab with a filter above its content, which is drawn anew when any of its controls changes.
 * @param {string} hint
 * @param {(matches: (text: string) => boolean) => Node} draw
 * @param {Child[]} controls
 */
function filtered(hint, draw, controls = []) {
  const input = h("input", { type: "search", placeholder: hint, "aria-label": hint });
  const [bar, content] = [h("div", { class: "bar" }, input, controls), h("div", { class: "scroll" })];
  const redraw = () => content.replaceChildren(draw(matcher(input.value)));
  bar.addEventListener("input", () => {
    redraw();
    highlight();
  });
  redraw();
  return [bar, content];
}

/** @param {string} text */
const remark = (text) => h("p", { class: "remark" }, text);

/** @param {string} text @param {string} title @param {() => void} act */
function action(text, title, act) {
  const button = h("button", { class: "action", title, "aria-label": title }, text);
  button.addEventListener("click", act);
  return button;
}
