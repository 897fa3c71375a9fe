// Talking to the server, which holds all the state.

export const view = new URLSearchParams(location.search).get("view") ?? "temperon";

export class Stopped extends Error {}

async function request(path, options) {
  const response = await fetch(`api/${encodeURIComponent(view)}/${path}`, options).catch(() => {
    throw new Stopped("The workbench has stopped.");
  });
  if (!response.ok) throw Object.assign(new Error((await response.text()).trim()), { status: response.status });
  return response;
}

const ARRAYS = { uint8: Uint8Array, int8: Int8Array, float32: Float32Array };

/** The first frame after that version, in the format of frames.py. */
export async function nextFrame(after) {
  const bytes = await (await request(`frame?after=${after}`)).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  for (const [name, [type, shape, offset]] of Object.entries(frame.arrays)) {
    frame[name] = new ARRAYS[type](bytes, 4 + length + offset, shape.reduce((a, b) => a * b));
    frame[name].shape = shape;
  }
  return frame;
}

/** Show text in an alert, or hide the alert if there is none. */
export function tell(id, text) {
  Object.assign(document.getElementById(id), { textContent: text, hidden: !text });
}

/** What has been asked for and is not yet done, oldest first. Requests go one at a time, so they keep their order. */
export const waiting = [];
let sent = Promise.resolve();

function enqueue(action, work) {
  const mine = { action, began: null };
  waiting.push(mine);
  return (sent = sent.then(async () => {
    mine.began = performance.now();
    // Only a refusal is told here. A fault of the engine comes with the next frame.
    tell("message", await work(mine.action).then(() => "", (error) => (error.status < 500 ? `Not done: ${error.message}` : "")));
    waiting.shift();
  }));
}

/** Send an action. With `replace`, as in a drag, it takes the place of one like it that still waits. */
export function act(action, replace = false) {
  const last = waiting.at(-1);
  if (!replace || last?.began !== null || last.action.do !== action.do) {
    return enqueue(action, (latest) => request("act", { method: "POST", body: JSON.stringify(latest) }));
  }
  last.action = action;
  return sent;
}

export function load(file) {
  return enqueue({ do: "load" }, () => request(`load?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file }));
}

export function save() {
  return enqueue({ do: "save" }, async () => {
    const href = URL.createObjectURL(await (await request("save")).blob());
    Object.assign(document.createElement("a"), { href, download: `${view}.npz` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
