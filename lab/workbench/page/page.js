// What both views share: the toolbar, the alerts, and the loop that fetches and draws frames.

import { act, load, nextFrame, save, Stopped, tell, view, waiting } from "./link.js";
import { $, counted, editable, fill, number, write } from "./paint.js";

const { draw, UNITS } = await import(view === "lilarti" ? "./lilarti.js" : "./temperon.js");
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 }).format;
const ENGINES = { golden: "Software model (golden)", board: "Hardware on a board" };
const REPLACING = ["randomise", "load", "undo"];
const BUSY_MS = 400, NOTICE_MS = 6000;
let frame = null;
let noticeTimer = 0;

for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.search === `?view=${view}` ? "page" : null;

async function restart(seed) {
  // An empty field must be refused, and null would mean "as it is".
  const cells = view === "temperon" ? ($("cells").value === "" ? "" : $("cells").valueAsNumber) : null;
  await act({ do: "randomise", seed, cells });
  for (const id of ["seed", "cells"]) $(id).classList.remove("typed");
  showStart();
}

/** Whether it will be running once the requests that wait are done. */
function isToRun() {
  const last = waiting.findLast(({ action }) => ["run", "pause", "step"].includes(action.do));
  return last ? last.action.do === "run" : frame?.running;
}

for (const id of ["seed", "cells"]) editable($(id), showStart);
$("run").onclick = () => act({ do: isToRun() ? "pause" : "run" });
$("step").onclick = () => act({ do: "step" });
$("speed").oninput = ({ target: { value, max } }) =>
  act({ do: "speed", rate: max - value < 0.2 ? null : Number((10 ** value).toPrecision(2)) }, true);
$("start").onsubmit = (event) => (event.preventDefault(), restart($("seed").value.trim()));
$("randomise").onclick = () => restart(Math.floor(Math.random() * 1e6));
$("undo").onclick = () => act({ do: "undo" });
$("save").onclick = save;
$("load").onclick = () => $("file").click();
$("file").onchange = ({ target }) => target.files.length && load(target.files[0]).then(() => (target.value = ""));
$("message").onclick = () => tell("message", "");
onresize = () => frame && draw(frame);

// Space always runs and pauses, whichever button was used last. Enter presses a button.
onkeydown = onkeyup = (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const steps = event.key === "ArrowRight" && !event.target.matches("input");
  if (event.key !== " " && !steps) return;
  event.preventDefault();
  if (event.type === "keyup") return;
  if (steps) act({ do: "step" }, event.repeat);
  else if (!event.repeat) $("run").click();
};

setInterval(function showBusy() {
  const [first] = waiting, waited = performance.now() - (frame ? (first?.began ?? Infinity) : 0);
  if (waited < BUSY_MS || (!frame && !$("fault").hidden)) return tell("busy", "");
  const steps = waiting.filter(({ action }) => action.do === "step").length;
  const builds = frame?.engine !== "golden" && (!frame || frame.fault || REPLACING.includes(first.action.do));
  const what = builds ? "Starting the engine. Hardware of a new size is built first, which can take a minute" : "Working";
  tell("busy", `${what}${steps > 1 ? `, with ${steps} steps to take` : ""}… ${Math.floor(waited / 1000)} s`);
}, 200);

function showFault(title, cause, advice) {
  $("fault").hidden = !title;
  write("fault-title", title), write("fault-cause", cause), write("fault-advice", advice);
}

function showStart() {
  fill($("seed"), frame.seed_digits);
  fill($("cells"), frame.cells ?? "");
}

function showUndo(before) {
  const which = ({ count }) => (count === frame.count ? "from before that change" : `that had ${counted(count, ...UNITS)} behind it`);
  const about = frame.undo && `Undo brings back the network ${which(frame.undo)}.`;
  Object.assign($("undo"), { disabled: !about, title: about || "Brings back a network after Restart, Randomise, Load or a correction" });
  if (!before || frame.undo?.file === before.undo?.file) return;
  tell("notice", about ? `${about} It is kept as ${frame.undo.file}` : "");
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => tell("notice", ""), NOTICE_MS);
}

function show(before) {
  const { engine, running, fault } = frame, count = counted(frame.count, ...UNITS);
  document.body.dataset.ready = frame.version;
  write("run", running ? "Pause" : "Run");
  $("run").disabled = $("step").disabled = Boolean(frame.ending) && !running;
  write("engine", frame.port.startsWith("sim:") ? "Hardware on a simulated board" : (ENGINES[engine] ?? `Hardware, simulated in ${engine}`));
  $("engine").classList.toggle("on", running);
  const checked = frame.cycles_checked ? `${number(frame.cycles_checked)} clock cycles` : "each result is";
  write("checked", engine === "golden" ? "gives the same bits as the hardware" : `${checked} checked against the model`);
  write("count", count);
  write("rate", frame.rate ? `${brief(frame.rate)} a second` : running ? "running" : frame.ending ? "finished" : "paused");
  const rising = view === "lilarti" && !frame.speed_chosen && !frame.ending ? ", rising" : "";
  write("pace", frame.speed ? `${brief(frame.speed)} ${UNITS[1]}/s${rising}` : "as fast as it goes");
  if (!$("speed").matches(":active") && !waiting.length) $("speed").value = frame.speed ? Math.log10(frame.speed) : $("speed").max;
  showStart();
  showUndo(before);
  const title = frame.mismatch ? "The hardware gave a different result from the software model." : "The engine has stopped.";
  showFault(fault && title, fault, `The network is safe, with ${count} behind it. Run starts the engine again from there.`);
  draw(frame);
}

// The next frame is on its way while this one is drawn. A hidden page draws none, and so asks for none.
for (let coming = nextFrame(-1); ; ) {
  try {
    const before = frame, arrived = await coming;
    await new Promise(requestAnimationFrame);
    coming = nextFrame(arrived.version);
    frame = arrived;
    show(before);
  } catch (error) {
    if (error instanceof Stopped && frame) showFault(`${error.message} To go on from here, run:`, frame.again, "");
    else showFault(error.message, "", "");
    await new Promise((resume) => setTimeout(resume, 2000));
    coming = nextFrame(-1);
  }
}
