// The keyboard.
import { submit } from "./changes.js";
import { choose, decide, removeNth, settle } from "./decisions.js";
import { composing, one } from "./dom.js";
import { cursor, move } from "./list.js";
import { addCode } from "./phrase.js";
import { selectAll } from "./selection.js";

const click = (selector, root) => () => one(selector, root?.() ?? document)?.click();
const down = () => move(1);
const up = () => move(-1);

const ANYWHERE = {
  "/": () => one(".filters [type=search]")?.select(),
  "?": click("#help"),
  "+": addCode,
  j: down,
  k: up,
  r: click("#stale:not([hidden]) button"),
  z: () => submit("undo"),
  y: () => submit("redo"),
  Escape: () => selectAll(false),
};

// These change or follow an answer, so they work only while the list has the focus.
const IN_LIST = {
  Enter: settle,
  c: () => choose("add"),
  o: () => settle({ status: "other" }),
  d: () => settle({ status: "dont_know" }),
  n: () => settle({ status: "nothing" }),
  g: () => settle({ status: "gibberish" }),
  u: () => decide({ clear: true }),
  s: click(".similar", cursor),
  t: () => one("[data-decide=tone]", cursor())?.focus(),
  x: click(".pick", cursor),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => [n, () => removeNth(n)])),
};

const ARROWS = { ArrowDown: down, ArrowUp: up };

/** A layout with no Latin letters, or with no digits in their row, goes by where the key lies. */
function nameOf({ key, code, shiftKey }) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  if (name in ANYWHERE || name in IN_LIST || key.length > 1 || /[a-z]/.test(name)) return name;
  if (code === "Slash") return shiftKey ? "?" : "/";
  if (code.startsWith("Digit")) return shiftKey ? name : code.at(-1);
  return code.startsWith("Key") && key > "~" ? code.at(-1).toLowerCase() : name;
}

function actionFor(event) {
  const { target, ctrlKey, metaKey, shiftKey, altKey } = event;
  if (altKey || composing(event) || one("dialog[open]")) return null;
  if (target.matches("input:not([type=checkbox]), textarea, [inert] *")) return null;
  const name = nameOf(event);
  if (ctrlKey || metaKey) return { z: ANYWHERE[shiftKey ? "y" : "z"], y: ANYWHERE.y }[name];
  if (target.matches("select") || (name === "Enter" && target.matches("a, button, summary"))) return null;
  if (name in ARROWS) return cursor() && !target.matches(".long") && ARROWS[name];
  return ANYWHERE[name] ?? (target.closest("#rows, #bulk, #pick-all") && IN_LIST[name]);
}

document.addEventListener("keydown", (event) => {
  const action = event.key && actionFor(event);
  if (!action) return;
  if (event.key !== "Escape") event.preventDefault(); // It also closes what floats over the page.
  // A key that is held down must not accept answers that nobody has read.
  if (!event.repeat || action === down || action === up) action();
});
