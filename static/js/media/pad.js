// A square to draw on, with a mouse, a finger or a pen.

/** @param {HTMLCanvasElement} canvas @param {(picture: Blob) => void} take after each stroke @returns {() => void} wipes it */
export function mountPad(canvas, take) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, {
    lineWidth: canvas.width / 30,
    lineCap: "round",
    lineJoin: "round",
    strokeStyle: "#fff",
  });
  /** @param {PointerEvent} event */
  const drawTo = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    pen.lineTo(((clientX - left) / width) * canvas.width, ((clientY - top) / height) * canvas.height + 0.01);
    pen.stroke();
  };
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pen.beginPath();
    drawTo(event);
  });
  canvas.addEventListener(
    "pointermove",
    (event) => canvas.hasPointerCapture(event.pointerId) && drawTo(event),
  );
  canvas.addEventListener("lostpointercapture", () => canvas.toBlob((picture) => picture && take(picture)));
  return () => pen.clearRect(0, 0, canvas.width, canvas.height);
}
