// One line at the foot of the window that says what has just happened.
import { one } from "./dom.js";
import { Refusal } from "./server.js";

let timer;

/** `kind` is "failed", or "unseen" for what only a screen reader needs to be told. */
export function say(text, kind = "") {
  const toast = one("#toast");
  toast.textContent = text;
  toast.className = kind;
  clearTimeout(timer);
  timer = setTimeout(() => toast.replaceChildren(), kind === "failed" ? 12000 : 3500);
}

/** Show a refusal in the open form, or else as a notice. Anything else is a bug. */
export function explain(error) {
  if (!(error instanceof Refusal)) throw error;
  const place = one("dialog[open] .problem, .start .problem");
  if (place) place.textContent = error.message;
  else if (error.message) say(error.message, "failed");
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  explain(event.reason);
});
