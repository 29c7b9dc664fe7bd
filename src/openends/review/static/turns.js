// Changes take turns, in the order they were made, and whatever shows their result waits for them.
import { emit } from "./dom.js";

let waiting = 0;
let last = Promise.resolve();

export const saving = () => waiting > 0;

/** Resolves once every change made so far has been saved or refused. */
export const saved = () => last;

/** What `load` finds after all changes, even those that are made while it runs. */
export async function afterChanges(load) {
  const before = last;
  const found = await before.then(load);
  return last === before ? found : afterChanges(load);
}

/** Run `task` after every earlier one has ended. */
export async function inTurn(task) {
  waiting += 1;
  emit("turn");
  const turn = last.then(task).finally(() => {
    waiting -= 1;
    emit("turn");
  });
  last = turn.catch(() => {});
  await turn;
}

addEventListener("beforeunload", (event) => saving() && event.preventDefault());
