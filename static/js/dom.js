// Building elements. Strings always become text nodes, so nothing typed is ever read as markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Json) => unknown)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value != null && value !== false) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces the children of `element`, skipping those that are absent.
 * @template {Element} T
 * @param {T} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child != null && child !== false);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * Makes the children of `element` equal to those of `model`, keeping each that already is, so that the
 * browser lays out only what differs. For pictures: a kept node keeps its old listeners.
 * @param {Element} element @param {Element} model
 */
export function patch(element, model) {
  const [present, wanted] = [[...element.childNodes], [...model.childNodes]];
  for (const extra of present.slice(wanted.length)) extra.remove();
  for (const [at, node] of wanted.entries()) {
    const old = present[at];
    if (!old) element.append(node);
    else if (old.isEqualNode(node)) continue;
    else if (
      node instanceof Element &&
      node.firstElementChild &&
      old.cloneNode().isEqualNode(node.cloneNode())
    )
      patch(/** @type {Element} */ (old), node);
    else old.replaceWith(node);
  }
}

/**
 * An element that the template is known to hold.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (!element) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (element);
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T[]}
 */
export function findAll(selector, within = document) {
  return /** @type {T[]} */ ([...within.querySelectorAll(selector)]);
}

/** @param {number} start @param {number} stop */
export function range(start, stop) {
  return Array.from({ length: Math.max(0, stop - start) }, (_, at) => start + at);
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

export function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Window pixels for each of the element's own. Large type makes it more than 1. @param {Element} element */
export function zoomOf(element) {
  return element.currentCSSZoom ?? 1;
}

/** Where the pointer is, in the element's own pixels. @param {Element} element @param {MouseEvent} event @returns {[number, number]} */
export function pointIn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  // Safari zooms the pointer's place as the others do, but not the element's.
  const zoom = Number(getComputedStyle(document.body).zoom) || 1;
  return [clientX / zoom - left / zoomOf(element), clientY / zoom - top / zoomOf(element)];
}

/** Whether the rails have become drawers. */
export function isNarrow() {
  return document.documentElement.matches(".narrow");
}

/**
 * @template Key, T
 * @param {Map<Key, T>} memory @param {Key} key @param {() => T} make
 */
export function remembered(memory, key, make) {
  const found = memory.get(key) ?? make();
  memory.set(key, found);
  return found;
}
