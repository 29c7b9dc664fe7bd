// What the page knows of the study: whether all is saved, what can be undone, what changed elsewhere.
import { count, emit, hear, one } from "./dom.js";
import { say } from "./notices.js";
import { Refusal, read } from "./server.js";
import { saving } from "./turns.js";
import { unsaved } from "./unsaved.js";

const POLL_MILLISECONDS = 1000;
let known = null;

export const revision = () => known?.revision;

function showSaved() {
  const label = one("#saved");
  label.textContent = saving() ? "Saving…" : unsaved() ? `${count(unsaved())} not saved` : "Saved";
  label.classList.toggle("bad", unsaved() > 0);
}

function adopt(state) {
  known = state;
  for (const [step, name] of [["undo", "Undo"], ["redo", "Redo"]]) {
    const button = one(`#${step}`);
    button.disabled = !state[step];
    button.title = state[step] ? `${name}: ${state[step].summary}` : `Nothing to ${step}`;
  }
  one("#doing").title = one("#doing span").textContent = state.doing;
}

/** Send one change; call it in turn. */
export async function send(action, values, query) {
  const reply = await read(`change/${action}?${query}`, values);
  adopt(reply.state);
  return reply;
}

/** What was done to the history between two states. */
function news(before, { undo, redo }) {
  if (JSON.stringify(undo) === JSON.stringify(before.undo)) return "";
  const undone = redo && (undo?.number ?? 0) < before.undo?.number;
  return `Changed in another tab or program. ${undone ? `Undone: ${redo.summary}` : undo?.summary ?? ""}`;
}

async function poll() {
  const before = known;
  const state = await read("state");
  if (saving() || known !== before) return;
  adopt(state);
  if (state.problem && state.problem !== before?.problem) say(state.problem, "failed");
  const what = before && news(before, state);
  if (what || (before && state.revision !== before.revision)) emit("outdated", what);
}

/** A study that cannot be read just now is asked again; a change that it refuses says why. */
export async function watch() {
  await poll().catch((error) => error instanceof Refusal || reportError(error));
  setTimeout(watch, POLL_MILLISECONDS);
}

hear("turn", showSaved);
