// A signature drawn with a finger. Its strokes go to the server as points, in a hidden field beside the pad.

import { find } from "./dom.js";

/** In the pad's own units. Nearer points add nothing to see. */
const STEP = 2;
const MAX_POINTS = 3000;

/** @param {Element} pad */
const fieldOf = (pad) => /** @type {HTMLInputElement} */ (find(pad, "input"));

/** @param {Element} pad */
function paint(pad) {
  const canvas = /** @type {HTMLCanvasElement} */ (find(pad, "canvas"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { lineWidth: 3, lineCap: "round", lineJoin: "round" });
  for (const stroke of fieldOf(pad).value.split(";").filter(Boolean)) pen.stroke(new Path2D(`M${stroke.split(" ")[0]} L${stroke}`));
}

document.addEventListener("pointerdown", (down) => {
  const canvas = down.target;
  const pad = canvas instanceof HTMLCanvasElement && canvas.closest(".pad");
  if (!pad) return;
  const field = fieldOf(pad);
  let last = [-STEP, -STEP];
  let joint = ";";
  const add = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    const box = canvas.getBoundingClientRect();
    const scaled = (/** @type {number} */ share, /** @type {number} */ side) => Math.round(Math.min(Math.max(share, 0), 1) * side);
    const point = [scaled((clientX - box.left) / box.width, canvas.width), scaled((clientY - box.top) / box.height, canvas.height)];
    if (Math.hypot(point[0] - last[0], point[1] - last[1]) < STEP || field.value.split(",").length > MAX_POINTS) return;
    field.value += joint + point.join(",");
    [last, joint] = [point, " "];
    paint(pad);
  };
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = add;
  canvas.onlostpointercapture = () => (canvas.onpointermove = null);
  add(down);
});

document.addEventListener("click", (event) => {
  const pad = /** @type {Element} */ (event.target).closest("[data-clears]")?.closest(".pad");
  if (!pad) return;
  event.preventDefault();
  fieldOf(pad).value = "";
  paint(pad);
});
