// A panel as a picture of its own. Its HTML is redrawn as plain shapes and text, which any program can open.

import { find, html, svg, zoomOf } from "lens/dom.js";

const LEFT_OUT = ".options, .turn, .tool-controls, .cell-bar, .opener, .zoom, select, input";
const TEXT_STYLES = ["font-family", "font-size", "font-style", "font-weight"];
const STYLES = [
  ...TEXT_STYLES,
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linejoin",
  "opacity",
  "paint-order",
  "text-anchor",
  "dominant-baseline",
  "image-rendering",
  "display",
  "visibility",
  "transform",
];
const [MARGIN, SHARPNESS] = [8, 2];

/** @param {HTMLElement} panel */
function picture(panel) {
  // A panel on the time axis makes no sense without its words.
  const blocks = panel.closest("#score") ? [find(".time-axis"), panel] : [panel];
  let height = MARGIN;
  const groups = blocks.map((block) => {
    const group = svg(
      "g",
      { transform: `translate(${MARGIN} ${height})` },
      shapes(block, block.getBoundingClientRect()),
    );
    height += block.offsetHeight;
    return group;
  });
  const [width, fill] = [panel.offsetWidth + 2 * MARGIN, getComputedStyle(panel).getPropertyValue("--card")];
  height += MARGIN;
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("defs", {}, styled(find("#hatch"))),
    svg("rect", { width, height, fill }),
    groups,
  );
}

/** @param {Element} element @param {DOMRect} origin @returns {SVGElement[]} */
function shapes(element, origin) {
  const style = getComputedStyle(element);
  if (element.matches(LEFT_OUT) || style.display === "none" || style.visibility === "hidden") return [];
  const box = placed(element.getBoundingClientRect(), origin);
  if (element instanceof SVGSVGElement) {
    const copy = styled(element);
    for (const [name, value] of Object.entries(box)) copy.setAttribute(name, String(value));
    return [copy];
  }
  const inside = [...element.childNodes].flatMap((node) =>
    node instanceof Element ? shapes(node, origin) : node instanceof Text ? lines(node, style, origin) : [],
  );
  const viewBox = `${box.x} ${box.y} ${box.width} ${box.height}`;
  return [
    ...background(style, box),
    ...(style.overflow === "visible" ? inside : [svg("svg", { ...box, viewBox }, inside)]),
  ];
}

/** @param {DOMRect} rect @param {DOMRect} origin @returns {Rect} */
function placed({ x, y, width, height }, origin) {
  const zoom = zoomOf(document.body);
  return { x: (x - origin.x) / zoom, y: (y - origin.y) / zoom, width: width / zoom, height: height / zoom };
}

/** @param {CSSStyleDeclaration} style @param {Rect} box */
function background(style, box) {
  const colours = style.backgroundImage.match(/rgba?\([^)]*\)/g);
  if (colours) {
    const id = `ramp${colours.join().replace(/\D/g, "")}`;
    const stops = colours.map((colour, at) =>
      svg("stop", { offset: at / (colours.length - 1), "stop-color": colour }),
    );
    return [svg("linearGradient", { id }, stops), svg("rect", { ...box, fill: `url(#${id})` })];
  }
  const clear = (/** @type {string} */ colour) => (colour === "rgba(0, 0, 0, 0)" ? "none" : colour);
  const fill = clear(style.backgroundColor);
  const stroke = Number.parseFloat(style.borderLeftWidth) ? clear(style.borderLeftColor) : "none";
  const looks = {
    fill,
    stroke,
    rx: Math.min(box.height / 2, Number.parseFloat(style.borderRadius)),
    "stroke-dasharray": style.borderLeftStyle === "dashed" && "3 2",
  };
  return fill === "none" && stroke === "none" ? [] : [svg("rect", { ...box, ...looks })];
}

/** A text element for each line that the browser broke it into. @param {Text} node @param {CSSStyleDeclaration} style @param {DOMRect} origin */
function lines(node, style, origin) {
  /** @type {(Rect & {start: number, text: string})[]} */
  const found = [];
  const range = new Range();
  for (const { index, 0: word } of node.data.slice(0, 20_000).matchAll(/\S+/g)) {
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    const [box, line] = [placed(range.getBoundingClientRect(), origin), found.at(-1)];
    if (line && Math.abs(line.y - box.y) < 2) line.text = node.data.slice(line.start, index + word.length);
    else found.push({ ...box, start: index, text: word });
  }
  const font = Object.fromEntries(TEXT_STYLES.map((name) => [name, style.getPropertyValue(name)]));
  return found.map(({ x, y, height, text }) =>
    svg("text", { x, y: y + 0.8 * height, fill: style.color, ...font }, text),
  );
}

/** A copy that needs no style sheet. @param {Element} original */
function styled(original) {
  const copy = /** @type {SVGElement} */ (original.cloneNode(true));
  const [originals, copies] = [original, copy].map((root) => [root, ...root.querySelectorAll("*")]);
  for (const [at, element] of originals.entries()) {
    const [own, inherited] = [element, element.parentElement ?? element].map((each) =>
      getComputedStyle(each),
    );
    copies[at].removeAttribute("style");
    if (element.matches(LEFT_OUT)) copies[at].remove();
    for (const name of STYLES) {
      const value = own.getPropertyValue(name).replace(/url\("[^#]*(#.*)"\)/, "url($1)");
      const isNeeded =
        name === "transform"
          ? at > 0 && value !== "none"
          : at === 0 || value !== inherited.getPropertyValue(name) || name === "opacity";
      if (isNeeded) copies[at].setAttribute(name, value);
    }
  }
  return copy;
}

/** @param {HTMLElement} panel */
export function panelAsSvg(panel) {
  // XML has no way to hold these, and somebody may have typed one.
  const text = new XMLSerializer()
    .serializeToString(picture(panel))
    .replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

/** @param {HTMLElement} panel @returns {Promise<Blob>} */
export async function panelAsPng(panel) {
  const image = html("img", { src: URL.createObjectURL(panelAsSvg(panel)) });
  await image.decode();
  const canvas = new OffscreenCanvas(SHARPNESS * image.width, SHARPNESS * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
