// Where the analyst is. The address holds all of it, so reloading and going back work.
import { all, composing, emit, on, one, settled } from "./dom.js";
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
export function here(values = {}, search = location.search) {
  const query = address(search);
  for (const [name, value] of Object.entries(values)) query.set(name, value);
  return query;
}

export const view = () => here().get("view") ?? "answers";

const STOPS = "#outcome :is(a, button, input, select, textarea, summary, .answer)";

/** How far the reader has come in the view, to be taken up again once it is drawn anew. */
function bookmark() {
  return {
    top: main.scrollTop,
    rows: all(".answer").length,
    open: all("#outcome details").map((each) => each.open),
    focus: all(STOPS).indexOf(document.activeElement),
    id: main.contains(document.activeElement) ? document.activeElement.id : "",
  };
}

function resume({ top = 0, open = [], focus = -1, id = "" }) {
  all("#outcome details").forEach((each, position) => (each.open = open[position] ?? each.open));
  main.scrollTop = top;
  if (document.activeElement === document.body) (document.getElementById(id) ?? all(STOPS)[focus])?.focus({ preventScroll: true });
}

/** Draw all but the filters again, so that typing in them goes on. What is replaced is inert meanwhile. */
export async function showOutcome(mark = bookmark()) {
  const call = ++latest;
  (whole ? main : one("#outcome")).inert = true;
  main.ariaBusy = "true";
  emit("leaving");
  const query = () => here(mark.rows ? { rows: mark.rows } : {});
  const content = await afterChanges(() => markup(`view?${query()}`)).finally(() => {
    if (call !== latest) return;
    for (const each of all("#view, #outcome")) each.inert = false;
    main.ariaBusy = "false";
  });
  if (call !== latest) return;
  if (whole) main.replaceChildren(content);
  else one("#outcome").replaceWith(one("#outcome", content));
  whole = false;
  main.dataset.view = view();
  for (const tab of all(".tabs a")) tab.ariaCurrent = tab.dataset.views.split(" ").includes(view()) ? "page" : null;
  emit("drawn");
  resume(mark);
  emit("arrived");
}

/** Draw the whole view again. */
export function show(mark = bookmark()) {
  whole = true;
  return showOutcome(mark);
}

export function go(values, draw = show) {
  const query = address(values);
  if (String(query) !== String(here())) {
    history.replaceState(bookmark(), "");
    history.pushState(null, "", `?${query}`);
  }
  return draw({});
}

function filtered(query, form) {
  for (const field of form.elements) query.delete(field.name);
  for (const [name, value] of new FormData(form)) if (value) query.append(name, value);
  return query;
}

async function filter(form) {
  if (whole || !form.isConnected) return;
  history.replaceState(null, "", `?${filtered(here(), form)}`);
  await showOutcome({});
}

const filterSoon = settled(filter, 150);

// Another code keeps the search and the other filters.
on("click", "a[href^='?']", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const form = !whole && link.closest("#codebook") && one("form.filters");
  if (form) go(filtered(address(link.search), form), showOutcome);
  else go(link.search);
});
on("change", "#question", async (field) => {
  const { value } = field;
  await saved();
  field.value = question; // It stays if the analyst chooses to, for the sake of unsaved changes.
  location.search = new URLSearchParams({ view: view(), question: value });
});
on("change", "form.filters select", (field) => filter(field.form));
for (const type of ["input", "compositionend"]) {
  on(type, "form.filters [type=search]", (field, event) => composing(event) || filterSoon(field.form));
}
on("submit", "form.filters", async (form, event) => {
  event.preventDefault();
  filterSoon.cancel();
  await filter(form);
  one(".answer")?.focus();
});
addEventListener("popstate", ({ state }) => show(state ?? {}));
