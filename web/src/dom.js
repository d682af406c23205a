// Makes elements. Strings always go in as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | ((event: Event) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes functions become listeners, and `null` is left out
 * @param {Child[]} children
 * @returns {T}
 */
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, String(value));
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const el = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(text: string, click: () => void, attributes?: Attributes) => HTMLElement} */
export const button = (text, click, attributes = {}) =>
  el("button", { type: "button", "data-key": text, click, ...attributes }, text);

/**
 * Sets what is between backticks as code.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
  return text.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));
}

/**
 * @param {string} bindings such as `?a = 1, ?b = 2`
 * @returns {HTMLElement} which breaks between them
 */
export function bindingsView(bindings) {
  return el(
    "div",
    { class: "bindings" },
    ...bindings.split(/(?<=,) (?=\?)/).flatMap((one) => [one && el("span", {}, one), " "]),
  );
}

/**
 * Replaces an element's children. The focus stays with the child that has the same `data-key`.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, children) {
  const box = byId(id);
  const hadFocus = box !== document.activeElement && box.contains(document.activeElement);
  const key = hadFocus ? document.activeElement?.getAttribute("data-key") : box.dataset.stop;
  box.replaceChildren();
  furnish(box, {}, children);
  const stops = stopsIn(box);
  const stop = stops.find((one) => one.dataset.key === key) ?? stops[0];
  if ("stop" in box.dataset) for (const one of stops) one.tabIndex = one === stop ? 0 : -1;
  if (hadFocus) stop?.focus({ preventScroll: true });
}

/** @type {(box: HTMLElement) => HTMLElement[]} */
const stopsIn = (box) => /** @type {HTMLElement[]} */ ([...box.querySelectorAll("[data-key]")]);

/**
 * Makes a group of buttons one stop for Tab, with the arrow keys inside it.
 * @param {string} id
 * @param {() => number} [columns] for a grid; a list leaves ← and → to step the run
 */
export function rove(id, columns) {
  const box = byId(id);
  box.dataset.stop = "";
  box.addEventListener("focusin", ({ target }) => {
    for (const stop of stopsIn(box)) stop.tabIndex = stop === target ? 0 : -1;
    box.dataset.stop = /** @type {HTMLElement} */ (target).dataset.key ?? "";
  });
  box.addEventListener("keydown", (event) => {
    const row = columns?.() ?? 1;
    const stride = { ArrowUp: -row, ArrowDown: row, ArrowLeft: columns && -1, ArrowRight: columns && 1 }[event.key];
    if (!stride) return;
    const stops = stopsIn(box);
    stops[stops.findIndex((stop) => stop === event.target) + stride]?.focus();
    event.preventDefault();
  });
}

/**
 * @param {string[]} values
 * @param {string | null | undefined} chosen is added if it is not among them
 * @returns {HTMLElement[]}
 */
export function options(values, chosen) {
  const all = new Set(chosen ? [...values, chosen] : values);
  return [...all].map((value) =>
    el("option", { value, selected: value === chosen ? "" : null }, value.replace(/^\(course\)./, "")),
  );
}

/**
 * Scrolls a box, and nothing outside it, if that is needed to show a part of it.
 * @param {HTMLElement} box
 * @param {Element | null | undefined} part
 */
export function scrollWithin(box, part) {
  if (!part) return;
  const [outer, inner] = [box.getBoundingClientRect(), part.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom - outer.height / 4) {
    box.scrollTop += inner.top - outer.top - outer.height / 4;
  }
}
