// The turtles' world, and the dot in it.

import { act } from "./link.js";
import { $, begin, clamp, COLOURS, label, onDrag, ramp, shape, TURN } from "./paint.js";

/** A colour for each turtle, which its trail, its lamps and its rows all share. */
export const HUES = [COLOURS.lit, "#f78fe0", "#ffd166", "#7db4ff", "#a3e635", "#b49bff", "#ff7a7a", "#e4eaf6"];
const AGES = HUES.map((hue) => ramp(`color-mix(in srgb, ${hue} 22%, ${COLOURS.well})`, hue));
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 0.05;
const TRAIL_BANDS = 40;
const BOLD_POINTS = 700;

let centre = null;

export function drawWorld(frame) {
  const [pen, width, height] = begin("world");
  const unit = Math.min(width, height) / 2 - 1;
  centre = [width / 2, height / 2, unit];
  pen.translate(width / 2, height / 2);
  shape(pen, () => pen.rect(-unit, -unit, 2 * unit, 2 * unit), COLOURS.well, COLOURS.line);
  pen.clip();
  pen.fillStyle = "#151d30";
  for (let i = -3; i <= 3; i++) {
    pen.fillRect(Math.round((i * unit) / 4), -unit, 1, 2 * unit);
    pen.fillRect(-unit, Math.round((i * unit) / 4), 2 * unit, 1);
  }
  const turtles = Array.from({ length: frame.poses.shape[0] }, (_, i) => frame.poses.subarray(3 * i, 3 * i + 3));
  turtles.forEach((_, i) => drawTrail(pen, frame[`trail${i}`], unit, AGES[i]));
  if (frame.dot) drawDot(pen, frame.dot[0] * unit, frame.dot[1] * unit, frame.near * unit);
  turtles.forEach(([x, y, heading], i) => {
    drawTurtle(pen, x * unit, y * unit, heading, frame.cone, unit / 3, HUES[i]);
    if (turtles.length > 1) label(pen, i, x * unit, y * unit + 0.5, "center", COLOURS.well);
  });
  $("hint").hidden = $("about-ring").hidden = !frame.dot;
  $("about-cone").hidden = !frame.cone;
}

function glow(pen, x, y, radius, inner, outer) {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(0, inner);
  gradient.addColorStop(1, outer);
  return gradient;
}

function drawDot(pen, x, y, near) {
  pen.setLineDash([3, 5]);
  shape(pen, () => pen.arc(x, y, near, 0, TURN), glow(pen, x, y, near, "#ff8a5c44", "#ff8a5c08"), "#ff8a5caa");
  pen.setLineDash([]);
  shape(pen, () => pen.arc(x, y, 7, 0, TURN), COLOURS.warm, "#ffd9c7", 1.5);
}

function drawTrail(pen, trail, unit, shades) {
  const last = trail.shape[0] - 1;
  pen.lineJoin = "bevel";
  for (let band = 0; band < TRAIL_BANDS; band++) {
    const [first, end] = [band, band + 1].map((edge) => Math.floor((last * edge) / TRAIL_BANDS));
    const trace = () => {
      for (let i = 2 * first; i <= 2 * end; i += 2) {
        const wrapped = Math.abs(trail[i] - trail[i - 2]) + Math.abs(trail[i + 1] - trail[i - 1]) > 1;
        pen[wrapped ? "moveTo" : "lineTo"](trail[i] * unit, trail[i + 1] * unit);
      }
    };
    // Without a graphics card, lines wider than a pixel are slow, so only the newest are.
    const width = last - end < BOLD_POINTS ? 1.6 : 1;
    shape(pen, trace, null, shades.css[Math.round((255 * band) / (TRAIL_BANDS - 1))], width);
  }
}

function drawTurtle(pen, x, y, heading, cone, reach, hue) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(heading);
  const sector = () => (pen.moveTo(0, 0), pen.arc(0, 0, reach, -TURN / 4 - cone, -TURN / 4 + cone));
  shape(pen, sector, glow(pen, 0, 0, reach, "#ffffff55", "#ffffff00"));
  // The head, four feet, and the shell over them.
  for (const [across, along, radius] of [[0, -11, 4], [-7, -6, 3], [7, -6, 3], [-7, 6, 3], [7, 6, 3], [0, 0, 8.5]]) {
    shape(pen, () => pen.arc(across, along, radius, 0, TURN), hue, COLOURS.well, 1.2);
  }
  pen.restore();
}

onDrag("world", ({ offsetX, offsetY }) => {
  const [x, y, unit] = centre;
  act({ do: "dot", x: clamp((offsetX - x) / unit, -1, 1), y: clamp((offsetY - y) / unit, -1, 1) }, true);
});
$("world").onkeydown = (event) => {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const [x, y] = ARROWS[event.key];
  act({ do: "nudge", x: x * NUDGE, y: y * NUDGE }, event.repeat);
};
