// Where the analyst is. The address holds all of it, so reloading and going back work.
import { all, emit, on, one, settled } from "./dom.js";
import { markup } from "./server.js";
import { afterChanges, saved } from "./turns.js";

// Another question is another page, so that no late reply or open form can reach the wrong one.
const question = one("#question").value;
const main = one("#view");
let latest = 0;
let whole = true;

function address(values) {
  const query = new URLSearchParams(values);
  query.set("question", question);
  return query;
}

/** The current query, with some values replaced. */
export function here(values = {}) {
  const query = address(location.search);
  for (const [name, value] of Object.entries(values)) query.set(name, value);
  return query;
}

export const view = () => here().get("view") ?? "answers";

/** Draw all but the filters again, so that typing in them goes on. What is replaced is inert meanwhile. */
export async function showOutcome() {
  const call = ++latest;
  (whole ? main : one("#outcome")).inert = true;
  main.ariaBusy = "true";
  emit("leaving");
  const content = await afterChanges(() => markup("view", here())).finally(() => {
    if (call !== latest) return;
    for (const each of all("#view, #outcome")) each.inert = false;
    main.ariaBusy = "false";
  });
  if (call !== latest) return;
  if (whole) main.replaceChildren(content);
  else one("#outcome").replaceWith(one("#outcome", content));
  if (whole) main.scrollTop = 0;
  whole = false;
  main.dataset.view = view();
  for (const tab of all(".tabs a")) tab.ariaCurrent = tab.dataset.views.split(" ").includes(view()) ? "page" : null;
  emit("arrived");
}

/** Draw the whole view again. */
export function show() {
  whole = true;
  return showOutcome();
}

export function go(values) {
  const query = address(values);
  if (String(query) !== String(here())) history.pushState(null, "", `?${query}`);
  return show();
}

async function filter(form) {
  if (whole || !form.isConnected) return;
  const query = here();
  for (const field of form.elements) query.delete(field.name);
  for (const [name, value] of new FormData(form)) if (value) query.append(name, value);
  history.replaceState(null, "", `?${query}`);
  await showOutcome();
}

const filterSoon = settled(filter, 150);

on("click", "a[href^='?']", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.search);
});
on("change", "#question", async ({ value }) => {
  await saved();
  location.search = new URLSearchParams({ view: view(), question: value });
});
on("change", "form.filters select", (field) => filter(field.form));
on("input", "form.filters [type=search]", (field) => filterSoon(field.form));
on("submit", "form.filters", async (form, event) => {
  event.preventDefault();
  filterSoon.cancel();
  await filter(form);
  one(".answer")?.focus();
});
addEventListener("popstate", show);
addEventListener("pageshow", () => (one("#question").value = question));
