// Asking a LILARTI net: a picture to draw or fields to type in, and its answer, which a click corrects.

import { act, waiting } from "./link.js";
import { $, begin, clamp, COLOURS, editable, element, fill, onDrag, populate, ramp, shape, tiles, write } from "./paint.js";

const INK = ramp("#1b2540", COLOURS.lit);
const digits = (value) => Number(value.toPrecision(12));

let frame = null;
let retina = null;
/** Frames lag behind the pointer, so the page keeps its own ink until the server has all of it. */
let stroke = null;

export function showAsking(next) {
  frame = next;
  const arrived = () => frame.ink.every((ink, i) => Math.abs(ink - stroke.ink[i]) < 1e-3);
  if (stroke?.lifted && (frame.ink?.length !== stroke.ink.length || arrived())) stroke = null;
  $("drawing").hidden = $("clear").hidden = !frame.ink;
  $("fields").hidden = !frame.fields;
  write("how", frame.ink ? `${frame.pen.box ? "Draw to fill the box" : "Draw here"}` : "Type a value, then Enter.");
  write("origin", frame.origin);
  write("label", frame.label === null ? "" : `Right answer: ${frame.label}`);
  write("answer", frame.answer === "I don't know" ? frame.answer : frame.in_words);
  $("answer").closest("section").classList.toggle("several", frame.questions.length > 1);
  showQuestions();
  if (frame.ink) drawRetina();
  else showFields();
}

function showQuestions() {
  const make = ({ title, names }, question) => {
    const button = (name, answer) => element("button", { title: name, onclick: () => act({ do: "teach", question, answer }) }, name);
    return element("div", { role: "group", ariaLabel: title }, ...names.map(button));
  };
  const rows = populate("questions", frame.questions.map(({ names }) => names), () => frame.questions.map(make));
  frame.questions.forEach(({ shares, chosen }, question) =>
    [...rows.children[question].children].forEach((button, answer) => {
      button.ariaPressed = answer === chosen;
      button.style.setProperty("--share", `${100 * shares[answer]}%`);
    }),
  );
}

function makeField({ name, categories, range, optional }, input) {
  const option = (word) => element("option", {}, word || "(missing)");
  const field = categories ? element("select", {}, ...categories.map(option)) : element("input", { type: "number", step: "any" });
  if (!categories) editable(field, showFields), (field.placeholder = optional ? "missing" : "");
  field.onchange = async () => {
    const value = categories ? categories[field.selectedIndex] : field.validity.badInput ? "" : field.valueAsNumber;
    field.classList.remove("typed");
    await act({ do: "enter", input, value });
    if (!$("message").hidden) showFields();
  };
  field.onblur = () => field.classList.remove("typed");
  const seen = range ? range.map((end) => Number(end.toPrecision(3))).join(" to ") : "";
  return element("label", {}, element("span", { title: name }, name), field, element("small", {}, seen && `trained on ${seen}`));
}

function showFields() {
  const form = populate("fields", frame.fields.map(({ value, ...rest }) => rest), () => frame.fields.map(makeField));
  if (waiting.some(({ action }) => action.do === "enter")) return;
  frame.fields.forEach(({ value, categories, range }, input) => {
    const field = form.elements[input];
    if (categories) return (field.selectedIndex = categories.indexOf(value));
    fill(field, value === null ? "" : digits(value));
    field.nextSibling.classList.toggle("beyond", value !== null && (value < range[0] || value > range[1]));
  });
}

function drawRetina() {
  const [pen, width, height] = begin("retina");
  const [rows, columns] = frame.ink.shape, unit = Math.min(width / columns, height / rows);
  retina = [(width - unit * columns) / 2, (height - unit * rows) / 2, unit * columns, unit * rows];
  tiles(pen, stroke?.ink ?? frame.ink, INK, 0, 1, retina);
  if (!frame.pen.box) return;
  const [x, y, wide, high] = frame.pen.box.map((length) => length * unit);
  pen.setLineDash([4, 5]);
  shape(pen, () => pen.rect(retina[0] + x + 1, retina[1] + y + 1, wide - 2, high - 2), null, COLOURS.gold);
}

/** Ink a line, in units of a pixel, as wide and as grey as those of the training pictures. */
function inkLine([x0, y0], [x1, y1], erases) {
  const { ink } = stroke, columns = ink.shape[1], [dx, dy] = [x1 - x0, y1 - y0];
  ink.forEach((before, i) => {
    const x = (i % columns) + 0.5 - x0, y = Math.floor(i / columns) + 0.5 - y0;
    const along = clamp((x * dx + y * dy) / (dx * dx + dy * dy || 1), 0, 1);
    const off = Math.hypot(x - along * dx, y - along * dy);
    const touched = off <= 0.5 || Math.max(Math.abs(x - dx), Math.abs(y - dy)) < 0.5;
    const cover = frame.pen.grey ? clamp(frame.pen.width / 2 + 0.5 - off, 0, 1) : Number(touched);
    ink[i] = erases ? Math.min(before, 1 - cover) : Math.max(before, cover);
  });
}

onDrag("retina", (event) => {
  const unit = retina[2] / frame.ink.shape[1];
  const place = [(event.offsetX - retina[0]) / unit, (event.offsetY - retina[1]) / unit];
  stroke ??= { ink: Object.assign(frame.ink.slice(), { shape: frame.ink.shape }) };
  inkLine(event.type === "pointermove" ? stroke.place : place, place, event.shiftKey || event.buttons === 2);
  Object.assign(stroke, { place, lifted: false });
  drawRetina();
  act({ do: "draw", ink: [...stroke.ink] }, true);
});
$("retina").onlostpointercapture = () => stroke && ((stroke.lifted = true), showAsking(frame));
$("retina").oncontextmenu = (event) => event.preventDefault();
$("fields").onsubmit = (event) => event.preventDefault();
$("clear").onclick = () => {
  stroke = { ink: Object.assign(new Float32Array(frame.ink.length), { shape: frame.ink.shape }), lifted: true };
  act({ do: "draw", ink: [...stroke.ink] });
};
$("sample").onclick = () => ((stroke = null), act({ do: "sample" }));
