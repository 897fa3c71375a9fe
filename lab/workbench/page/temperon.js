// The Temperon's view: the weights, their editor, the lamps and the raster, beside the world.

import { act } from "./link.js";
import { $, begin, COLOURS, editable, element, fill, label, line, number, populate, ramp, rowsOf, shape, tileAt, tiles, write } from "./paint.js";
import { drawWorld, HUES } from "./world.js";

export const UNITS = ["step", "steps"];

const SIGNED = ramp("#b9dcff", "#2f7fe8", "#131b2d", "#e8612f", "#ffd9a8");
const FIRING = HUES.map((hue) => ramp(COLOURS.well, hue));
const SENSES = { ahead: "dot ahead", right: "dot to right", left: "dot to left", pointing: "dot in cone", near: "dot near", company: "turtle near" };
const LAMPS = { pointing: "in cone", company: "another turtle" };
const RULES = {
  thesis: "With Reward off, weights change whenever their source is busy, and the turtle finds the dot only by luck.",
  reward: "With Reward on, each move towards the dot strengthens what led to it. Let it learn, then move the dot.",
};
const LINE = 11;

const boxes = {};
let frame = null;

const turtles = () => frame.poses.shape[0];
const senseWords = (sense) => SENSES[frame.sense_names[sense].split(" ")[0]];
/** A raster's newest value in that row. */
const latest = (raster, row) => raster[(row + 1) * raster.shape[1] - 1] === 1;

export function draw(next) {
  frame = next;
  showIntro();
  showLamps();
  showEditor();
  drawWorld(frame);
  drawMatrix("weights", frame.weight_limit);
  drawMatrix("change", 127);
  drawRaster();
  for (const name of ["weight", "change"]) {
    write(`${name}-low`, `−${frame[`${name}_limit`].toFixed(1)}`);
    write(`${name}-high`, `+${frame[`${name}_limit`].toFixed(1)}`);
  }
}

function showIntro() {
  const several = `Each of the ${turtles()} turtles has its own colour and cells, and its first two cells drive it`;
  write("about-turtles", `${turtles() > 1 ? several : "Cells 0 and 1 drive the turtle"}: one alone turns it, and both move it forward.`);
  write("about-learning", frame.learning ? RULES[frame.reward ? "reward" : "thesis"] : "Learning is off, so the weights stay as they are.");
  write("reward", `Reward: ${frame.reward ? "on" : "off"}`);
  Object.assign($("reward"), { ariaPressed: frame.reward, disabled: turtles() > 1 || !frame.dot });
}

function showLamps() {
  const each = frame.sense_names.length / turtles();
  const row = (_, turtle) => {
    const names = frame.sense_names.slice(0, each).map((name) => name.split(" ")[0]);
    const lamps = names.map((name, sense) => element("li", { title: senseWords(sense) }, LAMPS[name] ?? name));
    const made = element("ul", {}, element("b", {}, turtles() > 1 ? `Turtle ${turtle} senses` : "It senses the dot"), ...lamps);
    made.style.setProperty("--hue", HUES[turtle]);
    return made;
  };
  const rows = populate("lamps", frame.sense_names, () => Array.from({ length: turtles() }, row));
  rows.querySelectorAll("li").forEach((lamp, sense) => lamp.classList.toggle("on", latest(frame.senses, sense)));
}

function drawMatrix(name, limit) {
  const [pen, width, height] = begin(name);
  const [cells, sources] = frame[name].shape;
  const [x, y, wide, high] = (boxes[name] = [1, 6, width - 2, height - 22]);
  const across = wide / sources, down = high / cells;
  tiles(pen, frame[name], SIGNED, -limit, limit, boxes[name]);
  line(pen, x + cells * across, y, x + cells * across, height - 2, COLOURS.quiet);
  if (name === "change") {
    pen.fillStyle = COLOURS.gold;
    frame.altered.forEach((altered, source) => altered && pen.fillRect(x + source * across, 0, Math.max(1, across - 1), 3));
  }
  label(pen, `from cells 0 to ${cells - 1}`, x, height - 6, "left");
  const roomy = wide - cells * across > 70;
  label(pen, roomy ? "from senses" : "senses ›", roomy ? x + wide : x + cells * across - 4, height - 6, "right");
  const [cell, source] = chosen();
  if (exists()) shape(pen, () => pen.rect(x + source * across - 1, y + cell * down - 1, across + 2, down + 2), null, COLOURS.text, 1.5);
}

/** A band for each turtle, in its colour: its cells, and below them its senses. */
function drawRaster() {
  const [pen, width, height] = begin("raster");
  const cells = frame.cells / turtles(), senses = frame.sense_names.length / turtles();
  const left = 84, wide = width - left, band = (height - 12) / turtles();
  const row = Math.min(LINE, band / 2.2 / senses), gap = Math.min(6, band / 12), high = band - row * senses - 2 * gap;
  boxes.raster = Array.from({ length: turtles() }, (_, turtle) => {
    const top = turtle * band, split = top + high + gap, first = turtle * cells, hue = HUES[turtle];
    const name = (text, y, colour) => label(pen, text, left - 8, y, "right", colour);
    tiles(pen, rowsOf(frame.outputs, first, cells), FIRING[turtle], 0, 1, [left, top, wide, high]);
    pen.globalAlpha = 0.55;
    tiles(pen, rowsOf(frame.senses, turtle * senses, senses), FIRING[turtle], 0, 1, [left, split, wide, row * senses]);
    pen.globalAlpha = 1;
    if (turtles() > 1) name(`turtle ${turtle}${band > 2.5 * LINE ? " cells" : ""}`, top + Math.max(6, high / 2), hue);
    else name("cell 0", top + 5), name(`cell ${cells - 1}`, top + high - 5);
    if (row > LINE - 1.5) for (let i = 0; i < senses; i++) name(senseWords(i), split + (i + 0.5) * row);
    else if (band > 2.5 * LINE) name("senses", split + (row * senses) / 2, hue);
    return [left, top, wide, high];
  });
  label(pen, `${number(frame.outputs.shape[1])} steps ago`, left, height - 6, "left");
  label(pen, "now", width, height - 6, "right");
}

const chosen = () => ["cell", "source"].map((id) => $(id).valueAsNumber);
const fits = (index, count) => Number.isInteger(index) && index >= 0 && index < count;
const exists = () => chosen().every((index, axis) => fits(index, frame.weights.shape[axis]));

function sourceWords(source) {
  if (source < frame.cells) return `cell ${source}`;
  const turtle = frame.sense_names[source - frame.cells].split(" ")[1];
  return `“${senseWords(source - frame.cells)}”${turtle ? ` of turtle ${turtle}` : ""}`;
}

function showEditor() {
  const [cell, source] = chosen(), [cells, sources] = frame.weights.shape;
  const weight = exists() ? frame.weights[cell * sources + source] : NaN;
  fill($("weight"), Number.isNaN(weight) ? "" : Number(weight.toFixed(4)));
  $("weight").placeholder = exists() ? "cut" : "";
  $("cell").ariaInvalid = !fits(cell, cells);
  $("source").ariaInvalid = !fits(source, sources);
  $("cut").hidden = $("about-cut").hidden = !frame.masked;
  const missing = fits(cell, cells) ? `Sources are 0 to ${sources - 1}` : `Cells are 0 to ${cells - 1}`;
  write("chosen", exists() ? `from ${sourceWords(source)} to cell ${cell}` : missing);
  $("flip").ariaPressed = latest(frame.outputs, cell);
  write("flip", fits(cell, cells) ? `Cell is ${latest(frame.outputs, cell) ? "on" : "off"}` : "Flip");
}

/** Drop what was typed in Weight, so that it shows the network's value again. */
function follow() {
  $("weight").classList.remove("typed");
  draw(frame);
}

function choose(cell, source) {
  [$("cell").value, $("source").value] = [cell, source];
  follow();
}

const flip = (cell) => act({ do: "output", cell, on: !latest(frame.outputs, cell) });

for (const name of ["weights", "change"]) {
  $(name).onclick = (event) => {
    const tile = tileAt(event, frame.weights.shape, boxes[name]);
    if (tile) choose(...tile), $("weight").select();
  };
}
$("raster").onclick = (event) =>
  boxes.raster.forEach((box, turtle) => {
    const cells = frame.cells / turtles(), tile = tileAt(event, [cells, 1], box);
    if (tile) flip(turtle * cells + tile[0]), choose(turtle * cells + tile[0], $("source").value);
  });
editable($("weight"), follow);
$("cell").oninput = $("source").oninput = follow;
$("weight").onblur = ({ relatedTarget }) => relatedTarget !== $("set") && follow();
$("set").onmousedown = (event) => event.preventDefault(); // some browsers would take the focus and give it to nothing
$("set").onblur = follow;
$("cut").onclick = () => act({ do: "cut", cell: chosen()[0], source: chosen()[1] });
$("reward").onclick = () => act({ do: "randomise", seed: frame.seed_digits, reward: !frame.reward });
$("flip").onclick = () => flip(chosen()[0]);
$("editor").onsubmit = (event) => {
  event.preventDefault();
  const [cell, source] = chosen();
  act({ do: "weight", cell, source, value: $("weight").valueAsNumber });
  follow();
};
