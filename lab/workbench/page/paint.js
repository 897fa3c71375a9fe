// Drawing helpers for both views.

export const $ = (id) => document.getElementById(id);
export const number = new Intl.NumberFormat("en").format;
export const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`;
export const TURN = 2 * Math.PI;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

const style = getComputedStyle(document.documentElement);
export const COLOURS = Object.fromEntries(
  ["card", "well", "line", "text", "quiet", "lit", "warm", "cool", "gold"].map((name) => [
    name,
    style.getPropertyValue(`--${name}`).trim(),
  ]),
);

/** Children that are strings stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Set an element's text, sparing the browser a new layout if it is the same. */
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

/** Show the network's value in a field, unless the field holds typing that is yet to be sent. */
export function fill(field, value) {
  if (field.classList.contains("typed") || field.value === `${value}`) return;
  field.value = value;
  if (document.activeElement === field) field.select?.();
}

/** Mark what is typed in the field. Escape drops it. */
export function editable(field, redraw) {
  field.addEventListener("input", () => field.classList.add("typed"));
  field.addEventListener("keydown", ({ key }) => key === "Escape" && (field.classList.remove("typed"), redraw()));
}

/** Give a list these children, made anew only when `key` changes, so that they keep the focus and the pointer. */
export function populate(id, key, make) {
  const text = JSON.stringify(key);
  if ($(id).dataset.key !== text) $(id).replaceChildren(...make()), ($(id).dataset.key = text);
  return $(id);
}

/** A cleared canvas's context, in CSS pixels, with its width and height. */
export function begin(id) {
  const canvas = $(id), { clientWidth: width, clientHeight: height } = canvas;
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px Inter, system-ui, sans-serif", textBaseline: "middle" });
  return [pen, width, height];
}

/** Fill or outline the path that `trace` makes. */
export function shape(pen, trace, fill, stroke, lineWidth = 1) {
  pen.beginPath();
  trace();
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) Object.assign(pen, { strokeStyle: stroke, lineWidth }).stroke();
}

export function line(pen, x0, y0, x1, y1, colour, width = 1) {
  shape(pen, () => (pen.moveTo(x0, y0), pen.lineTo(x1, y1)), null, colour, width);
}

export function label(pen, text, x, y, textAlign = "center", fillStyle = COLOURS.quiet) {
  Object.assign(pen, { textAlign, fillStyle }).fillText(text, x, y);
}

/** The text, cut short if it is wider than that. */
export function fitted(pen, text, width) {
  let kept = text.length;
  const shown = () => (kept < text.length ? `${text.slice(0, kept)}…` : text);
  while (kept && pen.measureText(shown()).width > width) kept = Math.min(kept - 1, Math.floor(width / 2));
  return kept ? shown() : "";
}

/** 256 shades through those colours, as `pixels` for images and as `css`. */
export function ramp(...colours) {
  const pen = new OffscreenCanvas(256, 1).getContext("2d");
  const gradient = pen.createLinearGradient(0, 0, 256, 0);
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  Object.assign(pen, { fillStyle: gradient }).fillRect(0, 0, 256, 1);
  const { data } = pen.getImageData(0, 0, 256, 1);
  const css = Array.from({ length: 256 }, (_, i) => `rgb(${data.slice(4 * i, 4 * i + 3)})`);
  return { pixels: new Uint32Array(data.buffer), css };
}

const ABSENT = ramp("#3a3f4a", "#3a3f4a").pixels[0];
const scratch = new OffscreenCanvas(1, 1);

/** Draw a table of values into a box, shaded from `low` to `high`. NaN is grey, and large tiles get gaps. */
export function tiles(pen, values, shades, low, high, [x, y, width, height]) {
  const [rows, columns] = values.shape, gain = 255 / (high - low);
  const image = new ImageData(columns, rows), pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) {
    pixels[i] = Number.isNaN(values[i]) ? ABSENT : shades.pixels[((values[i] - low) * gain + 0.5) | 0];
  }
  Object.assign(scratch, { width: columns, height: rows }).getContext("2d").putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = Math.min(width / columns, height / rows) * devicePixelRatio < 1;
  pen.drawImage(scratch, x, y, width, height);
  pen.fillStyle = COLOURS.card;
  for (let i = 1; i < rows && height / rows > 5; i++) pen.fillRect(x, Math.round(y + (i * height) / rows), width, 1);
  for (let i = 1; i < columns && width / columns > 8; i++) pen.fillRect(Math.round(x + (i * width) / columns), y, 1, height);
}

/** Those rows of a table. */
export function rowsOf(values, first, count) {
  const columns = values.shape[1];
  return Object.assign(values.subarray(first * columns, (first + count) * columns), { shape: [count, columns] });
}

/** The row and column of the tile under the pointer, or nothing if it is outside the box. */
export function tileAt(event, [rows, columns], [x, y, width, height]) {
  const row = Math.floor(((event.offsetY - y) / height) * rows);
  const column = Math.floor(((event.offsetX - x) / width) * columns);
  return row >= 0 && row < rows && column >= 0 && column < columns ? [row, column] : null;
}

/** Call `moved` when the canvas is pressed, and for each move until it is let go. */
export function onDrag(id, moved) {
  $(id).onpointerdown = (event) => ($(id).setPointerCapture(event.pointerId), moved(event));
  $(id).onpointermove = (event) => $(id).hasPointerCapture(event.pointerId) && moved(event);
}
