// The keyboard.
import { change } from "./changes.js";
import { choose, decide, removeNth, settle } from "./decisions.js";
import { one } from "./dom.js";
import { cursor, move, selectAll } from "./list.js";
import { addCode } from "./phrase.js";

const click = (selector, root) => () => one(selector, root?.() ?? document)?.click();

const ANYWHERE = {
  "/": () => one(".filters [type=search]")?.select(),
  "?": click("#help"),
  "+": addCode,
  j: () => move(1),
  k: () => move(-1),
  r: click("#stale:not([hidden]) button"),
  z: () => change("undo"),
  y: () => change("redo"),
  Escape: () => selectAll(false),
};

// These change or follow an answer, so they work only while the list has the focus.
const IN_LIST = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  Enter: settle,
  c: () => choose("add"),
  o: () => settle({ status: "other" }),
  d: () => settle({ status: "dont_know" }),
  n: () => settle({ status: "nothing" }),
  g: () => settle({ status: "gibberish" }),
  u: () => decide({ clear: true }),
  s: click(".similar", cursor),
  x: click(".pick", cursor),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => [n, () => removeNth(n)])),
};

function actionFor({ key, target, ctrlKey, metaKey, shiftKey, altKey }) {
  if (altKey || one("dialog[open]") || target.matches("input:not([type=checkbox]), textarea, [inert] *")) return null;
  const name = key.length === 1 ? key.toLowerCase() : key;
  if (ctrlKey || metaKey) return { z: ANYWHERE[shiftKey ? "y" : "z"], y: ANYWHERE.y }[name];
  if (target.matches("select") || (name === "Enter" && target.matches("a, button, summary"))) return null;
  return ANYWHERE[name] ?? (target.closest("#rows, #bulk, #pick-all") && IN_LIST[name]);
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not accept answers that nobody has read.
  if (!event.repeat || /^(Arrow|j$|k$)/.test(event.key)) action();
});
