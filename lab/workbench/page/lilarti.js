// LILARTI's view: the two waves and the training, beside what it is asked.

import { showAsking } from "./ask.js";
import { $, begin, clamp, COLOURS, counted, fitted, label, line, number, ramp, shape, TURN, write } from "./paint.js";

export const UNITS = ["pass", "passes"];

const FIRING = ramp("#1b2540", "#2a9d9a", COLOURS.lit, "#e6fffb");
const SWEEP_MS = 280;
const CAPTION = 20, LARGEST_NEURON = 18;
const KINDS = [["training", COLOURS.lit], ["held-back", COLOURS.gold]];
const DATA = { figures: "small figures, each described in four ways", digits: "handwritten digits" };

let frame = null;
let sweepBegan = -Infinity;
let animation = 0;

export function draw(next) {
  const before = frame, { lesson } = (frame = next);
  const what = DATA[frame.data] ?? `examples from ${frame.data}`;
  write("about-data", `Here it trains on ${number(frame.examples[0])} ${what}.`);
  showTraining();
  drawCurve();
  if (!frame.output_before) return; // the engine has not answered yet
  // At a walking pace, a new correction's waves are shown passing in turn.
  if (frame.count !== before?.count || lesson?.name !== before.lesson?.name) {
    const walking = before && lesson && (!frame.running || (frame.speed ?? Infinity) <= 5);
    sweepBegan = walking && !matchMedia("(prefers-reduced-motion)").matches ? performance.now() : -Infinity;
  }
  drawWaves();
  showAsking(frame);
  write("lesson", lesson ? `Taught “${lesson.label}” for ${lesson.name}` : "No error: the network is only being asked.");
  const changed = lesson && `${counted(lesson.passes, ...UNITS)} changed ${counted(frame.weights_changed, "weight", "weights")}.`;
  write("outcome", changed || "Asking changes no weight.");
}

function drawWaves() {
  const time = (2 * (performance.now() - sweepBegan)) / SWEEP_MS;
  drawNet("backward", frame.output_before, frame.error_before, 0, clamp(time, 0, 1));
  drawNet("forward", frame.output_after, null, 1 - clamp(time - 1, 0, 1), 1);
  cancelAnimationFrame(animation);
  if (time < 2) animation = requestAnimationFrame(drawWaves);
}

const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Each sheet's box, with the first level at the bottom. A sheet and its caption keep to a slot of their own. */
function arrange(width, height) {
  const sheets = frame.sheets.map((sheet) => ({ ...sheet, rows: Math.ceil(sheet.size / sheet.columns) }));
  const levels = Object.values(Object.groupBy(sheets, ({ level }) => level)).reverse();
  const depths = levels.map((level) => Math.min(12, Math.max(...level.map(({ rows }) => rows))));
  const gap = Math.max(CAPTION + 14, height / (2.2 * levels.length));
  const perRow = Math.min(LARGEST_NEURON, (height - 2 * CAPTION - gap * (levels.length - 1)) / sum(depths));
  const between = (height - 2 * CAPTION - perRow * sum(depths)) / Math.max(1, levels.length - 1);
  let top = CAPTION;
  levels.forEach((level, n) => {
    const widest = Math.max(...level.map(({ columns }) => columns)), high = Math.max(4, perRow * depths[n]);
    const shares = level.map(({ columns }) => Math.max(columns, 0.6 * widest));
    let left = 0;
    level.forEach((sheet, i) => {
      const slot = (width * shares[i]) / sum(shares), unit = Math.max(0.5, Math.min((slot - 16) / sheet.columns, high / sheet.rows, LARGEST_NEURON));
      const [wide, tall] = [unit * sheet.columns, unit * sheet.rows];
      Object.assign(sheet, { slot, unit, isTop: n === 0, box: [left + (slot - wide) / 2, top + (high - tall) / 2, wide, tall] });
      left += slot;
    });
    top += high + between;
  });
  return sheets;
}

/** The sheets, and a wave between the heights `top` and `bottom`, which run from 0 to 1. */
function drawNet(wave, outputs, errors, top, bottom) {
  const [pen, width, height] = begin(wave), sheets = arrange(width, height);
  const places = sheets.flatMap(({ box: [x, y], size, columns, unit }) =>
    Array.from({ length: size }, (_, i) => [x + ((i % columns) + 0.5) * unit, y + (Math.floor(i / columns) + 0.5) * unit, unit]),
  );
  const square = ([x, y, unit]) => () => pen.roundRect(x - 0.4 * unit, y - 0.4 * unit, 0.8 * unit, 0.8 * unit, unit / 5);
  const curve = ([x0, y0], [x1, y1]) => () => {
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1);
  };

  for (const [source, target] of frame.links) {
    const [x0, y0, wide0] = sheets[source].box, [x1, y1, wide1, high1] = sheets[target].box;
    // A link that skips a level comes in from the side, or it would seem to end at the sheet in between.
    const from = x0 + wide0 / 2, side = clamp(from, x1, x1 + wide1), middle = y1 + high1 / 2;
    const around = () => (pen.moveTo(from, y0), pen.quadraticCurveTo(from, middle, side, middle));
    const skips = sheets[target].level - sheets[source].level > 1;
    shape(pen, skips ? around : curve([from, y0], [x1 + wide1 / 2, y1 + high1]), null, "#1c2640", 3);
  }
  for (const { box: [x, y, wide, high] } of sheets) shape(pen, () => pen.roundRect(x - 3, y - 3, wide + 6, high + 6, 6), COLOURS.well, COLOURS.line);
  places.forEach((place, neuron) => shape(pen, square(place), FIRING.css[Math.round(255 * outputs[neuron])]));

  pen.save();
  shape(pen, () => pen.rect(0, top * height, width, (bottom - top) * height));
  pen.clip();
  places.forEach((place, neuron) => {
    if (errors?.[neuron]) shape(pen, square(place), null, errors[neuron] > 0 ? COLOURS.warm : COLOURS.cool, Math.min(2.5, place[2] / 4));
  });
  for (let i = 0, lines = frame[wave]; i < lines.length; i += 3) {
    const amount = lines[i + 2];
    pen.globalAlpha = (0.15 + 0.75 * Math.abs(amount)) * Math.min(1, 12 / Math.sqrt(lines.length));
    shape(pen, curve(places[lines[i]], places[lines[i + 1]]), null, amount > 0 ? COLOURS.warm : COLOURS.cool);
  }
  pen.restore();

  Object.assign(pen, { textAlign: "center", strokeStyle: COLOURS.card, lineWidth: 4, lineJoin: "round" });
  for (const { title, slot, isTop, box: [x, y, wide, high] } of sheets) {
    const caption = [fitted(pen, title, slot - 6), x + wide / 2, isTop ? y - 12 : y + high + 12];
    pen.strokeText(...caption);
    label(pen, ...caption);
  }
}

function showTraining() {
  const { epochs, most_epochs: most, ending, corrected, examples, scored } = frame;
  const done = counted(Math.ceil(epochs), "epoch", "epochs"), epoch = `Epoch ${number(Math.floor(epochs) + 1)}`;
  const going = most ? `${epoch} of at most ${number(most)}` : epoch;
  write("course", ending ? "Training is finished" : frame.count ? going : "Not trained yet");
  $("course").classList.toggle("done", Boolean(ending));
  $("progress").value = ending ? 1 : most ? epochs / most : 0;
  const left = `Ends early once no example needs a pass. Last epoch, ${number(corrected)} did.`;
  const outlook = corrected === null ? "An epoch shows the network each example once." : left;
  const endings = { learned: `After ${done}, no example needed a pass.`, "epoch limit": `It has had the ${done} planned for this data.` };
  const ended = endings[ending] ?? "It has had all the passes planned for this data.";
  const jumped = frame.curve.at(-3) === frame.curve.at(-6);
  write("outlook", ending ? (jumped ? "You have taught it more since. Undo takes that back." : ended) : outlook);
  KINDS.forEach(([kind], i) => {
    const sample = scored[i] < examples[i] ? `${number(scored[i])} of the ` : "";
    write(`score${i}`, examples[i] ? `${(100 * frame.curve.at(i - 2)).toFixed(1)}%` : "–");
    const which = `right on ${sample}${number(examples[i])} ${kind} examples${i ? ", which training skips" : ""}`;
    write(`scored${i}`, examples[i] ? which : "No example is held back as a test. Give --examples to train on fewer.");
  });
}

function drawCurve() {
  const [pen, width, height] = begin("curve"), { curve } = frame, last = curve.length - 3;
  const left = 40, span = Math.max(1, Math.ceil(curve[last]));
  const x = (epochs) => left + (epochs / span) * (width - left - 6), y = (share) => Math.round(6 + (1 - share) * (height - 26)) + 0.5;
  for (const share of [0, 0.5, 1]) {
    line(pen, left, y(share), width, y(share), COLOURS.line);
    label(pen, `${100 * share}%`, left - 8, y(share), "right");
  }
  label(pen, "start", left, height - 6, "left");
  label(pen, "right answers as training goes on", (left + width) / 2, height - 6);
  label(pen, counted(span, "epoch", "epochs"), width, height - 6, "right");
  pen.lineJoin = "round";
  KINDS.forEach(([, colour], i) => {
    if (!frame.examples[i]) return;
    const point = (at) => [x(curve[at]), y(curve[at + 1 + i])];
    shape(pen, () => { for (let at = 0; at <= last; at += 3) pen.lineTo(...point(at)); }, null, colour, 2);
    shape(pen, () => pen.arc(...point(last), 3.5, 0, TURN), colour);
  });
}
