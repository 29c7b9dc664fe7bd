// One line at the foot of the window that says what has just happened.
import { one } from "./dom.js";
import { Refusal } from "./server.js";

let timer;

export function say(text, failed = false) {
  const toast = one("#toast");
  toast.textContent = text;
  toast.classList.toggle("failed", failed);
  clearTimeout(timer);
  timer = setTimeout(() => toast.replaceChildren(), failed ? 12000 : 3500);
}

/** Show a refusal in the open form, or else as a notice. Anything else is a bug. */
export function explain(error) {
  if (!(error instanceof Refusal)) throw error;
  const place = one("dialog[open] .problem, .start .problem");
  if (place) place.textContent = error.message;
  else if (error.message) say(error.message, true);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  explain(event.reason);
});
