// What the results show.
import { change } from "./changes.js";
import { all, hear, on, one } from "./dom.js";
import "./downloads.js";
import "./pictures.js";
import { show } from "./place.js";

function valueOf(field) {
  if (field.type !== "checkbox") return field.value.trim() || null;
  return "flag" in field.dataset ? field.checked : new FormData(field.form).getAll(field.name);
}

// The panel that a choice adds, or the reason why there is none, is brought into view.
const PANELS = { by: "[data-test=by-group]", traits: "[data-test=prevalence]", score: "[data-test=score]" };
let wanted = null;

on("change", ".choices [data-prefers]", (field) => {
  wanted = field.checked !== false && PANELS[field.name];
  change("prefer", { name: field.name, value: JSON.stringify(valueOf(field)) }, field.dataset.prefers);
});
hear("arrived", () => {
  const covered = one(".menu[open]") && getComputedStyle(one(".choices")).position !== "sticky";
  if (wanted && !covered) (all(wanted).at(-1) ?? all("[data-test=problem]").at(-1))?.scrollIntoView();
  wanted = null;
});
hear("dismissed", () => one(".choices") && show()); // A box may still show the choice that failed.
on("submit", ".choices", (_, event) => event.preventDefault());
for (const type of ["click", "focusin"]) {
  on(type, "body", (_, { target }) => {
    for (const menu of all(".menu[open]")) menu.open = menu.contains(target) || (type === "focusin" && target.contains(menu));
  });
}
on("keydown", ".menu[open]", (menu, { key }) => {
  if (key !== "Escape") return;
  menu.open = false;
  one("summary", menu).focus();
});
