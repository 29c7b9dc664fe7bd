// What the page knows of the study: whether all is saved, what can be undone, what changed elsewhere.
import { emit, hear, one } from "./dom.js";
import { explain, say } from "./notices.js";
import { post, read } from "./server.js";
import { saving } from "./turns.js";

const POLL_MILLISECONDS = 1000;
let known = null;
let failed = false;

function showSaved() {
  const saved = known?.doing ? `Saved · ${known.doing}…` : "Saved";
  one("#saved").textContent = saving() ? "Saving…" : failed ? "Not saved" : saved;
}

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

/** Send one change; call it in turn. */
export async function send(action, values, query) {
  failed = true;
  const reply = await post(`change/${action}?${query}`, values);
  adopt(reply.state);
  return reply;
}

async function poll() {
  const before = known;
  const state = await read("state");
  if (saving() || known !== before) return;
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

hear("turn", showSaved);
