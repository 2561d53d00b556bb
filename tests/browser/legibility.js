// What is wrong with the page's text as it is laid out: words over other words, or cut off.

window.illegible = () => {
  const around = (element) => (element ? [element, ...around(element.parentElement)] : []);
  const styles = new Map();
  const styleOf = (element) =>
    styles.get(element) ?? styles.set(element, getComputedStyle(element)).get(element);
  const name = ({ text, element }) =>
    `“${text.trim().slice(0, 24)}” in ${element.closest("[data-panel], [id]")?.dataset.panel ?? element.closest("[id]")?.id}`;
  const timeScrolls = document.querySelector(".scrollbar:not([hidden])") !== null;

  const [pieces, faults] = [[], []];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data: text, parentElement: element } = walker.currentNode;
    // The block's cubes stand in front of each other, and the rest is not drawn as text.
    if (!text.trim() || element.closest(".cube, .unseen, #skip, title, option, textarea, .listing")) continue;
    if (!element.checkVisibility({ visibilityProperty: true }) || styleOf(element).clipPath === "inset(50%)")
      continue;
    const range = new Range();
    range.selectNode(walker.currentNode);
    const layer = around(element).find((each) => ["fixed", "sticky"].includes(styleOf(each).position));
    for (const { left, right, top, bottom, height, width } of range.getClientRects()) {
      // A line's box is taller than its letters.
      const slack = width > height || text.length < 3 ? 0.24 * height : 0;
      const piece = { text, element, layer, left, right, top: top + slack, bottom: bottom - slack };
      const cutBy = cut(piece);
      if (cutBy) faults.push(`${name(piece)} is cut off by ${cutBy}`);
      if (piece.right - piece.left > 1 && piece.bottom - piece.top > 1) pieces.push(piece);
    }
  }

  /** Shrinks the piece to what can be seen of it. */
  function cut(piece) {
    const scrolls = { x: false, y: false };
    let cutBy = "";
    for (const holder of around(piece.element).slice(0, -1)) {
      const { overflowX, overflowY, textOverflow } = styleOf(holder);
      const isWindow = holder.matches("svg svg");
      const isFrame = holder.matches("button, body");
      if (overflowX === "visible" && !isFrame) continue;
      if (holder instanceof SVGElement && !holder.matches("svg")) continue;
      const box = isWindow ? windowOf(holder) : holder.getBoundingClientRect();
      scrolls.x ||= /auto|scroll/.test(overflowX) || textOverflow === "ellipsis" || (isWindow && timeScrolls);
      scrolls.y ||= /auto|scroll/.test(overflowY) || holder.matches("body");
      const sticksOut = {
        x: piece.left < box.left - 1.5 || piece.right > box.right + 1.5,
        y: piece.top < box.top - 1.5 || piece.bottom > box.bottom + 1.5,
      };
      if ((sticksOut.x && !scrolls.x) || (sticksOut.y && !scrolls.y)) cutBy ||= holder.localName;
      if (isFrame) continue;
      for (const side of ["left", "top"]) piece[side] = Math.max(piece[side], box[side]);
      for (const side of ["right", "bottom"]) piece[side] = Math.min(piece[side], box[side]);
    }
    return cutBy;
  }

  function windowOf(inner) {
    const { left, top, bottom } = inner.ownerSVGElement.getBoundingClientRect();
    const [x, width] = [inner.x, inner.width].map(({ baseVal }) => baseVal.value * inner.currentCSSZoom);
    return { left: left + x, right: left + x + width, top, bottom };
  }

  pieces.sort((a, b) => a.top - b.top);
  for (const [at, one] of pieces.entries()) {
    for (const other of pieces.slice(at + 1)) {
      if (other.top > one.bottom - 1) break;
      const shared = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      if (shared > 1.5 && one.layer === other.layer) faults.push(`${name(one)} overlaps ${name(other)}`);
    }
  }
  return faults;
};

/** How much of the element's height lies between the bars at the top and the sheet at the bottom. */
window.heightInView = (element) => {
  const { top, bottom } = element.getBoundingClientRect();
  const edges = (selector) =>
    [...document.querySelectorAll(selector)]
      .filter((each) => each.checkVisibility({ visibilityProperty: true }))
      .map((each) => each.getBoundingClientRect());
  const above = edges(
    element.closest("#score")
      ? ".top, #player, .time-axis"
      : element.matches(".panel")
        ? ".top, #player"
        : ".top",
  );
  const below = edges(".narrow .rail, .drawers");
  const from = Math.max(top, 0, ...above.map((each) => each.bottom));
  return Math.min(bottom, innerHeight, ...below.map((each) => each.top)) - from;
};

/** A lesson's subject is what its text points at first, or the open question, or the first panel. */
window.subjectInView = () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const named = all("#say [data-points]")
    .map(({ dataset }) => dataset.points.split("/"))
    .flatMap(([kind, name]) =>
      all(name ? `[data-kind="${kind}"][data-name="${name}"]` : `[data-panel="${kind}"]`),
    );
  const subject = [...named, ...all('[data-panel="investigate"]'), ...all("main .panel")]
    .map((each) => each.closest("[data-panel]"))
    .find((each) => !each.matches("[hidden], .withheld, .rail"));
  return [subject.dataset.panel, heightInView(subject), subject.offsetHeight];
};
