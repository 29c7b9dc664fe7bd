// What the page says has just happened.
import { on, one } from "./dom.js";
import { Refusal } from "./server.js";

const AT_A_GLANCE = 140;
let timer;

/** `kind` is "failed", or "unseen" for what only a screen reader needs to be told. */
export function say(text, kind = "") {
  if (text.length > AT_A_GLANCE) return post(text, "", kind);
  const toast = one("#toast");
  toast.textContent = text;
  toast.className = kind;
  clearTimeout(timer);
  timer = setTimeout(() => toast.replaceChildren(), kind === "failed" ? 12000 : 5000);
}

/** A notice that stays until it is closed, perhaps with a link to what it is about. */
export function post(text, address = "", kind = "") {
  const notice = one("#notice");
  one("span", notice).textContent = text;
  Object.assign(one("a", notice), { href: address, hidden: !address });
  notice.classList.toggle("failed", kind === "failed");
  notice.hidden = !text;
}

/** Go to another page, which then shows the message. */
export function leave(address, message) {
  sessionStorage.setItem("notice", message);
  location.assign(address);
}

function reveal(control) {
  for (let part = control; part; part = part.parentElement) {
    if (part.matches("details")) part.open = true;
    if (part.matches("form [hidden]")) part.hidden = false;
  }
  control.focus();
}

/** Show a refusal in the open form, at the control that would mend it. Anything else is a bug. */
export function explain(error) {
  if (!(error instanceof Refusal)) throw error;
  const place = one("#dialog[open] .problem, .start > .problem");
  if (!place) return error.stopped || say(error.message, "failed");
  place.textContent = error.message;
  const control = error.setting && one(`form [name^="${error.setting}"]`, place.closest("dialog, main"));
  if (control) reveal(control);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  explain(event.reason);
});
on("click", "#notice :is(a, button)", () => (one("#notice").hidden = true));

post(sessionStorage.getItem("notice") ?? "");
sessionStorage.removeItem("notice");
