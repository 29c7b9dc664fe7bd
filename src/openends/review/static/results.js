// The results: what they show, and downloads.
import { change } from "./changes.js";
import { all, busy, hear, on } from "./dom.js";
import { say } from "./notices.js";
import { request } from "./server.js";
import { saved } from "./turns.js";

/** The file is fetched first, so that a slow download shows it and a failed one says why. */
async function download(kind) {
  const options = all("#handover :checked").map((box) => box.value);
  const { headers, body } = await request(`download/${kind}?${options.join("&")}`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([body]));
  link.download = decodeURIComponent(headers.get("Content-Disposition").split("UTF-8''")[1]);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  say(`Downloaded ${link.download}`);
}

function valueOf(field) {
  if (field.type !== "checkbox") return field.value.trim() || null;
  return "flag" in field.dataset ? field.checked : new FormData(field.form).getAll(field.name);
}

// The panel that a choice adds, or the reason why there is none, is brought into view.
const PANELS = { by: "[data-test=by-group]", traits: "[data-test=prevalence]", score: "[data-test=score]" };
let wanted = null;

on("change", ".choices :is(input, select)[name]", (field) => {
  wanted = field.checked !== false && PANELS[field.name];
  change("prefer", { name: field.name, value: valueOf(field) });
});
hear("arrived", () => {
  if (wanted) (all(wanted).at(-1) ?? all("[data-test=problem]").at(-1))?.scrollIntoView();
  wanted = null;
});
on("submit", ".choices", (_, event) => event.preventDefault());
// A download waits for the changes before it, such as a title that has just been typed.
on("click", "[data-download]", (button) => {
  if (button.ariaBusy !== "true") busy(button, saved().then(() => download(button.dataset.download)));
});
on("click", "body", (_, { target }) => {
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
});
on("keydown", ".menu[open]", (menu, { key }) => (menu.open = key !== "Escape"));
