// Type a few letters to choose a code or a state.
import { openDialog } from "./dialogs.js";
import { all, cloneOf, composing, on, one } from "./dom.js";

const dialog = one("#picker");
const field = one("input", dialog);
const list = one("[role=listbox]", dialog);
let choices = [];

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function highlight(option) {
  for (const each of list.children) each.ariaSelected = String(each === option);
  field.setAttribute("aria-activedescendant", option?.id ?? "");
  option?.scrollIntoView({ block: "nearest" });
}

/** Lower is better: the code's number, the start of its label, of a word, or anywhere. */
function rank(choice, typed) {
  const label = fold(choice.label);
  if (String(choice.code) === typed) return 0;
  if (label.startsWith(typed)) return 1;
  if (label.includes(` ${typed}`)) return 2;
  const text = `${label} ${fold(choice.hint)}`;
  return typed.split(/\s+/).every((word) => text.includes(word)) ? 3 : -1;
}

function draw() {
  const typed = fold(field.value.trim());
  const found = choices
    .filter((choice) => rank(choice, typed) >= 0)
    .sort((a, b) => rank(a, typed) - rank(b, typed));
  if (typed && !found.some((choice) => fold(choice.label) === typed)) {
    found.push({ label: `New code “${field.value.trim()}”…`, hint: "", create: field.value.trim() });
  }
  list.replaceChildren(
    ...found.map((choice, position) => {
      const option = cloneOf("#picker template");
      Object.assign(option, { id: `choice-${position}`, choice });
      one("b", option).textContent = choice.code;
      one("bdi", option).textContent = choice.label;
      one("small", option).textContent = choice.held ? "✓ remove" : choice.hint;
      return option;
    }),
  );
  highlight(list.firstElementChild);
}

let resolve = () => {};
let example;

function finish(choice) {
  dialog.close();
  resolve(choice?.create ? null : choice);
  if (choice?.create) openDialog("add", { label: choice.create, ...example });
}

/** Resolves to {code}, {status} or null. `held` are the codes that the answer has. */
export function pickCode(verb, held, row) {
  const codes = all("#codebook .code").map(({ dataset }) => ({
    code: Number(dataset.code),
    label: dataset.label,
    hint: dataset.net,
    held: held.includes(Number(dataset.code)),
  }));
  const states = all("[data-status]", dialog).map(({ dataset }) => ({
    status: dataset.status,
    label: dataset.label,
    hint: "No code",
  }));
  choices = verb === "add" ? [...codes, ...states] : codes;
  example = { examples: one(".verbatim", row).textContent.trim().slice(0, 300), answer: row.dataset.id };
  field.value = "";
  field.placeholder = field.ariaLabel = verb === "add" ? "Add a code…" : "Remove a code…";
  resolve(null);
  dialog.showModal();
  draw();
  return new Promise((settle) => {
    resolve = (choice) => settle(choice && (choice.status ? { status: choice.status } : { code: choice.code }));
  });
}

field.addEventListener("input", draw);
field.addEventListener("keydown", (event) => {
  const active = one("[aria-selected=true]", list);
  if (composing(event)) return;
  if (event.key === "ArrowDown") highlight(active?.nextElementSibling ?? list.firstElementChild);
  else if (event.key === "ArrowUp") highlight(active?.previousElementSibling ?? list.lastElementChild);
  else if (event.key === "Enter") finish(active?.choice);
  else return;
  event.preventDefault();
  event.stopPropagation();
});
dialog.addEventListener("close", () => dialog.open || resolve(null));
on("click", "#picker [role=option]", (option) => finish(option.choice));
