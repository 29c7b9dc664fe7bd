// Forms that change the codebook. The server draws each, and its preview.
import { change } from "./changes.js";
import { all, busy, newest, on, one, settled } from "./dom.js";
import { here } from "./place.js";
import { markup } from "./server.js";

const dialog = one("#dialog");
const load = newest(markup);

function valuesOf(form) {
  const values = Object.fromEntries(new FormData(form));
  for (const { name } of all("[type=checkbox], [data-list]", form)) values[name] = new FormData(form).getAll(name);
  return values;
}

function preview(form) {
  const place = one(".preview", form);
  if (!place || !dialog.open) return null;
  one(".problem", form).replaceChildren();
  const query = here(valuesOf(form));
  return busy(place, load((content) => place.replaceChildren(content), `preview/${form.name}`, query));
}

export async function openDialog(name, values = {}) {
  dialog.replaceChildren(await markup(`dialog/${name}`, here(values)));
  if (!dialog.open) dialog.showModal();
  one("[autofocus]", dialog)?.focus();
  await preview(one("form", dialog));
}

on("click", "[data-dialog]", (button) => openDialog(button.dataset.dialog, { ...button.dataset }));
on("click", "[data-close]", (button) => button.closest("dialog").close());
const previewSoon = settled(preview, 250);
on("input", "#dialog form", (form, { target }) => target.matches("[name=net], .preview *") || previewSoon(form));
on("submit", "#dialog form", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  await busy(form, change(form.name, valuesOf(form)));
  dialog.close();
});
