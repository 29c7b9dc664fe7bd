// Forms that change the codebook. The server draws each, and its preview.
import { change } from "./changes.js";
import { all, busy, newest, on, one, settled } from "./dom.js";
import { here } from "./place.js";
import { markup } from "./server.js";
import { afterChanges } from "./turns.js";

const dialog = one("#dialog");
const load = newest(markup);

function valuesOf(form) {
  const values = Object.fromEntries(new FormData(form));
  for (const { name } of all("[type=checkbox], [data-list]", form)) values[name] = new FormData(form).getAll(name);
  return values;
}

function preview(form) {
  const place = one(".preview", form);
  if (!place?.isConnected) return;
  one(".problem", form).replaceChildren();
  busy(place, load((content) => place.replaceChildren(content), `preview/${form.name}`, here(valuesOf(form))));
}

function close() {
  dialog.close();
  dialog.replaceChildren();
}

/** It opens before its form has come, so that keys typed meanwhile cannot act on the answers. */
export async function openDialog(name, values = {}) {
  const awaited = new Comment();
  dialog.replaceChildren(awaited);
  if (!dialog.open) dialog.showModal();
  try {
    const content = await afterChanges(() => markup(`dialog/${name}`, here(values)));
    if (!awaited.isConnected) return;
    dialog.replaceChildren(content);
    one("select, input:not([type=hidden], [hidden])", dialog).focus();
    preview(one("form", dialog));
  } finally {
    if (awaited.isConnected) close();
  }
}

const previewSoon = settled(preview, 250);

on("click", "[data-dialog]", ({ dataset }) => openDialog(dataset.dialog, { ...dataset }));
on("click", "#dialog :is([data-close], [data-change])", close);
dialog.addEventListener("close", () => dialog.open || close());
on("input", "#dialog form", (form, { target }) => {
  if (target.matches("[name=net], .preview *")) return;
  one(".parts", form)?.replaceChildren(); // Its labels were for another number of parts.
  previewSoon(form);
});
on("submit", "#dialog form", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  await busy(form, change(form.name, valuesOf(form)));
  if (form.isConnected) close();
});
