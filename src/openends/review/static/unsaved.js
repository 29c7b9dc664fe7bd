// Changes that failed. Each stays listed, and marked on its rows, until it is retried or dismissed.
import { all, cloneOf, emit, hear, one } from "./dom.js";

const failures = new Set();

export const unsaved = () => failures.size;

function markRows() {
  for (const mark of all(".answer .unsaved")) mark.remove();
  for (const { name, rows } of failures) {
    for (const { id } of rows) {
      const mark = Object.assign(document.createElement("p"), { className: "unsaved", textContent: `Not saved: ${name}` });
      document.getElementById(id)?.append(mark);
    }
  }
}

function draw() {
  one("#unsaved").hidden = !failures.size;
  markRows();
  emit("turn");
}

/** `name` says what the change was, and `about` to what. */
export function keep(refusal, name, retry, rows = [], about = "") {
  const failure = { name, rows };
  const entry = cloneOf("#unsaved template");
  one("strong", entry).textContent = `Not saved: ${name}${about && ` (${about})`}.`;
  one("span", entry).textContent = refusal.message;
  const drop = () => {
    failures.delete(failure);
    entry.remove();
    draw();
  };
  one("[data-dismiss]", entry).onclick = () => {
    drop();
    emit("dismissed");
  };
  one("[data-retry]", entry).onclick = () => {
    retry();
    drop();
  };
  failures.add(failure);
  one("#unsaved ul").append(entry);
  draw();
}

hear("rows", markRows);
addEventListener("beforeunload", (event) => failures.size && event.preventDefault());
