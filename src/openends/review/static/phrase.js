// Select a phrase in an answer to make a code of it.
import { openDialog } from "./dialogs.js";
import { all, on, one } from "./dom.js";

const button = one("#from-phrase");

function phrase() {
  const selection = getSelection();
  const text = selection.toString().trim();
  const inside = text && all(".answer .verbatim").some((each) => each.contains(selection.anchorNode));
  return inside ? text.split("\n")[0].slice(0, 300) : "";
}

export function addCode() {
  const examples = phrase();
  const answer = examples ? getSelection().anchorNode.parentElement.closest(".answer").dataset.id : "";
  const label = examples.length <= 60 ? examples.charAt(0).toUpperCase() + examples.slice(1) : "";
  getSelection().removeAllRanges();
  return openDialog("add", { label, examples, answer });
}

function follow() {
  button.hidden = !phrase();
  if (button.hidden) return;
  const box = getSelection().getRangeAt(0).getBoundingClientRect();
  Object.assign(button.style, { left: `${Math.min(box.left, innerWidth - button.offsetWidth - 8)}px`, top: `${box.top - 38}px` });
}

document.addEventListener("selectionchange", follow);
one("#view").addEventListener("scroll", follow, { passive: true });
on("mousedown", "#from-phrase", (_, event) => event.preventDefault());
on("click", "#from-phrase, #add-code", addCode);
