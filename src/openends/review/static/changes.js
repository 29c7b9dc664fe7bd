// Changes that may touch any answer, and what the view shows after them.
import { emit, on } from "./dom.js";
import { isQueue, moveTo, redraw, rows } from "./list.js";
import { explain, post, say } from "./notices.js";
import { go, here, show, showOutcome } from "./place.js";
import { Refusal } from "./server.js";
import { revision, send } from "./state.js";
import { inTurn } from "./turns.js";
import { keep } from "./unsaved.js";

const isStep = (action) => action === "undo" || action === "redo";

/** Rows stay where they are, unless the list is now of something else. */
async function follow(action, { place, relist, rewave }) {
  const moved = Object.keys(place).length > 0;
  if (moved && !isQueue()) go(place);
  else if (rewave || (isStep(action) && !rows().length)) show();
  else if (isQueue() || (rows().length && !relist)) {
    const [first] = await redraw(rows());
    if (isStep(action)) moveTo(first);
  } else showOutcome();
}

/** It rejects only if the change itself is refused: for a form, which stays open and says why. */
export function submit(action, values) {
  const query = here();
  return inTurn(async () => {
    const reply = await send(action, isStep(action) ? { revision: revision() } : values, query);
    if (reply.elsewhere) post(reply.message, `./?${here({ question: reply.elsewhere }, "")}`);
    else say(reply.message);
    if (String(query) === String(here())) await follow(action, reply).catch(explain);
    emit("changed");
  });
}

/** If it fails, it is kept under its `name`. `asks` has what to do for a setting that would mend it. */
export async function change(action, values, name, asks = {}) {
  try {
    await submit(action, values);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.setting in asks) asks[error.setting]();
    else keep(error, name, () => change(action, values, name, asks));
  }
}

on("click", "#undo, #redo", ({ id }) => submit(id));
on("click", "button[data-change]", ({ dataset, ariaLabel, textContent }) =>
  change(dataset.change, { ...dataset }, ariaLabel ?? textContent.trim()),
);
