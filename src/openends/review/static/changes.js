// Changes that may touch any answer, and what the view shows after them.
import { emit, on } from "./dom.js";
import { isQueue, moveTo, redraw, rows } from "./list.js";
import { say } from "./notices.js";
import { go, here, showOutcome } from "./place.js";
import { send } from "./state.js";
import { inTurn } from "./turns.js";

/** Rows stay where they are, unless the list is now of something else. */
async function follow(action, { place, relist }) {
  if (isQueue() || (rows().length && !place && !relist)) {
    const [first] = await redraw(rows());
    if (action === "undo") moveTo(first);
  } else if (place) go(place);
  else showOutcome();
}

export function change(action, values = {}) {
  const query = here();
  return inTurn(async () => {
    const reply = await send(action, values, query);
    say(reply.message);
    const stayed = String(query) === String(here());
    if (stayed) await follow(action, reply);
    emit("changed");
  });
}

on("click", "button[data-change]", ({ dataset }) => change(dataset.change, { ...dataset }));
