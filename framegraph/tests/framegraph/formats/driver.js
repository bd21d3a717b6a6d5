// Acts as a user would, for `browser.rs`. It knows the page's elements, and none of its code.

/** @param {string} encoded A function's body, in base64. */
function drive(encoded) {
  /** @type {string[]} */
  const errors = [];
  window.addEventListener("error", (event) => errors.push(event.message));
  window.addEventListener("securitypolicyviolation", (event) => errors.push(`fetched ${event.blockedURI}`));
  window.alert = () => errors.push("a name ran as a script");

  /** @param {string} selector */
  const all = (selector) => [...document.querySelectorAll(selector)];

  /** The first match; or the first that has this name, as its text or in a child. */
  const one = (/** @type {string} */ selector, /** @type {string | undefined} */ name = undefined) => {
    const named = (/** @type {Element} */ it) =>
      [it, ...it.children].some((part) => part.textContent === name);
    const found = all(selector).find((it) => name === undefined || named(it));
    if (!found) throw new Error(`no ${selector} ${name ?? ""}`);
    return found;
  };

  const user = {
    all,
    one,
    /** @param {string} selector */
    text: (selector) => one(selector).textContent,
    /** @param {string} selector */
    texts: (selector) => all(selector).map((it) => it.textContent),
    /** Clicks what is on top at the element's middle. @param {string} selector @param {string} [name] */
    click(selector, name, shiftKey = false) {
      const element = one(selector, name);
      element.scrollIntoView({ block: "center", inline: "center" });
      const { left, top, width, height } = element.getBoundingClientRect();
      const target = document.elementFromPoint(left + width / 2, top + height / 2);
      if (!target || !element.contains(target)) throw new Error(`${selector} ${name ?? ""} is covered`);
      target.dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey }));
    },
    /** @param {string} selector @param {string} value */
    type: (selector, value) =>
      Object.assign(one(selector), { value }).dispatchEvent(new Event("input", { bubbles: true })),
  };

  // The page's policy allows inline scripts, but not eval.
  const body = new TextDecoder().decode(Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)));
  const textContent = `window.steps = async ({${Object.keys(user)}}) => {${body}}`;
  document.head.append(Object.assign(document.createElement("script"), { textContent }));

  window.addEventListener("load", async () => {
    const value = await Reflect.get(
      window,
      "steps",
    )?.(user).catch((/** @type {Error} */ error) => errors.push(`${error}`));
    const json = new TextEncoder().encode(JSON.stringify({ value, errors }));
    document.body.dataset.outcome = btoa(Array.from(json, (byte) => String.fromCharCode(byte)).join(""));
  });
}
