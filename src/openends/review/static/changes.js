// Sends changes one at a time, in the order they were made, and notices those made elsewhere.
import { emit, on, one } from "./dom.js";
import { explain, say } from "./notices.js";
import { here } from "./place.js";
import { post, read } from "./server.js";

const POLL_MILLISECONDS = 1000;
let known = null;
let waiting = 0;
let failed = false;
let last = Promise.resolve();

/** Run `task` after every earlier one has ended. */
export async function inTurn(task) {
  waiting += 1;
  showSaved();
  const turn = last.then(task);
  last = turn.catch(() => {});
  try {
    await turn;
  } finally {
    waiting -= 1;
    showSaved();
  }
}

function showSaved() {
  const saved = known?.doing ? `Saved · ${known.doing}…` : "Saved";
  one("#saved").textContent = waiting ? "Saving…" : failed ? "Not saved" : saved;
}

/** Send one change; call it in turn. The reply may name a place to `show`. */
export async function send(action, values, query) {
  failed = true;
  const reply = await post(`change/${action}?${query}`, values);
  adopt(reply.state);
  say(reply.message, values.shown?.length === 1 && !values.everything ? "unseen" : "");
  return reply;
}

/** Make a change that may touch any answer. */
export const change = (action, values = {}, query = here()) =>
  inTurn(async () => emit("changed", { action, ...(await send(action, values, query)) }));

function adopt(state) {
  known = state;
  failed = false;
  for (const [step, name] of [["undo", "Undo"], ["redo", "Redo"]]) {
    const button = one(`#${step}`);
    button.disabled = !state[step];
    button.title = state[step] ? `${name}: ${state[step]}` : `Nothing to ${step}`;
  }
  showSaved();
}

async function poll() {
  const before = known;
  const state = await read("state");
  if (waiting || known !== before) return;
  adopt(state);
  if (state.problem && state.problem !== before?.problem) say(state.problem, "failed");
  if (!before || state.revision === before.revision) return;
  const what = state.step > before.step ? state.undo : `Undone: ${state.redo}`;
  emit("outdated", state.step === before.step ? "" : `Changed in another tab or program. ${what}`);
}

export async function watch() {
  await poll().catch(explain);
  setTimeout(watch, POLL_MILLISECONDS);
}

on("click", "button[data-change]", (button) => {
  button.closest("dialog")?.close();
  change(button.dataset.change, { ...button.dataset });
});
addEventListener("beforeunload", (event) => waiting && event.preventDefault());
