// Where the analyst is. The address holds all of it, so reloading and going back work.
import { all, busy, emit, newest, on, one, settled } from "./dom.js";
import { markup } from "./server.js";

const load = newest(() => busy(one("#view"), markup("view", here())));

/** The current query, with some values replaced. */
export function here(values = {}) {
  const query = new URLSearchParams(location.search);
  query.set("question", one("#question").value);
  for (const [name, value] of Object.entries(values)) query.set(name, value);
  return query;
}

export const view = () => here().get("view") ?? "answers";

function arrive() {
  for (const tab of all(".tabs a")) {
    tab.ariaCurrent = tab.dataset.views.split(" ").includes(view()) ? "page" : null;
  }
  one("#question").title = one("#question").selectedOptions[0].text;
  one("#view").dataset.view = view();
  emit("arrived");
}

/** Draw the whole view again. */
const show = () =>
  load((content) => {
    one("#view").replaceChildren(content);
    one("#view").scrollTop = 0;
    arrive();
  });

/** Draw all but the filters again, so that typing in them goes on. */
export const showOutcome = () =>
  load((content) => {
    one("#outcome").replaceWith(one("#outcome", content));
    arrive();
  });

export function go(values) {
  const query = new URLSearchParams(values);
  query.set("question", one("#question").value);
  history.pushState(null, "", `?${query}`);
  return show();
}

function filter(form) {
  const query = here();
  for (const field of form.elements) query.delete(field.name);
  for (const [name, value] of new FormData(form)) if (value) query.append(name, value);
  history.replaceState(null, "", `?${query}`);
  return showOutcome();
}

export function enter() {
  const question = new URLSearchParams(location.search).get("question");
  const options = [...one("#question").options];
  (options.find((option) => option.value === question) ?? options[0]).selected = true;
  return show();
}

on("click", "a[href^='?']", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.search);
});
on("change", "#question", () => go({ view: view() }));
on("change", "form.filters :is(select, [type=checkbox])", (field) => filter(field.form));
on("input", "form.filters [type=search]", settled((field) => field.isConnected && filter(field.form), 150));
on("submit", "form.filters", (form, event) => {
  event.preventDefault();
  filter(form).then(() => one(".answer")?.focus());
});
addEventListener("popstate", enter);
