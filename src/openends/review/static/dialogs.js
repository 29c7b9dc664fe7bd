// Forms that change the study. The server draws each, and the preview of exactly what it will do.
import { submit } from "./changes.js";
import { busy, composing, emit, on, one, settled } from "./dom.js";
import { follow } from "./jobs.js";
import { explain, say } from "./notices.js";
import { here, show } from "./place.js";
import { markup, read } from "./server.js";
import { afterChanges, saved } from "./turns.js";

const dialog = one("#dialog");
let previews = 0;

const allow = (form, allowed) => one("button.primary", form)?.toggleAttribute("disabled", !allowed);

/** Until the preview is of what the form now says, nothing can be confirmed. */
function outdate(form) {
  previews += 1;
  allow(form, false);
  one(".preview", form).ariaBusy = "true";
}

async function preview(form) {
  const place = one(".preview", form);
  if (!place?.isConnected) return;
  outdate(form);
  const call = previews;
  let content = "";
  try {
    content = await markup(`preview/${place.dataset.preview}?${here()}`, new FormData(form));
  } catch (error) {
    if (call === previews && form.isConnected) explain(error);
  }
  if (call !== previews) return;
  place.replaceChildren(content);
  place.ariaBusy = "false";
  allow(form, one("[name=plan]", place));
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
    const content = await afterChanges(() => markup(`dialog/${name}?${here(values)}`));
    if (!awaited.isConnected) return;
    dialog.replaceChildren(content);
    one("select, textarea, button, input:not([type=hidden])", dialog).focus();
    preview(one("form", dialog));
  } finally {
    if (awaited.isConnected) close();
  }
}

async function runJob(action, values) {
  await saved();
  const outcome = await follow(await read(`${action}?${here()}`, values)).finally(() => {
    show();
    emit("changed");
  });
  if (outcome?.message) say(outcome.message);
  if (outcome?.dialog) await openDialog(outcome.dialog);
}

async function send(form, button) {
  const { action } = form.dataset;
  one(".problem", form).replaceChildren();
  try {
    await busy(form, ("job" in form.dataset ? runJob : submit)(action, new FormData(form, button)));
  } catch (error) {
    if (error.conflict) preview(form);
    throw error;
  }
}

const previewSoon = settled(preview, 250);

// What was typed in a form that leads on to another is saved first.
on("click", "[data-dialog]", async (button) => {
  if (button.form?.dataset.typed) {
    if (!button.form.reportValidity()) return;
    await send(button.form);
  }
  await openDialog(button.dataset.dialog, { ...button.dataset });
});
on("click", "#dialog :is([data-close], [data-change])", close);
dialog.addEventListener("close", () => dialog.open || close());
for (const type of ["input", "compositionend"]) {
  on(type, "#dialog form", (form, event) => {
    form.dataset.typed = "yes";
    if (!one(".preview", form) || event.target.matches("[name=net], .preview *")) return;
    one(".problem", form).replaceChildren();
    outdate(form);
    if (!composing(event)) previewSoon(form);
  });
}
// The neighbour moves, so that the button keeps the focus.
on("click", "[data-move]", (button) => {
  const line = button.closest("li");
  if (button.dataset.move === "up") line.after(line.previousElementSibling ?? "");
  else line.before(line.nextElementSibling ?? "");
});
on("click", "[data-copy]", async ({ dataset }) => {
  await navigator.clipboard.writeText(document.getElementById(dataset.copy).value);
  one("#dialog [role=status]").textContent = "Copied";
});
on("submit", "#dialog form", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy === "true" || !form.dataset.action) return;
  await send(form, event.submitter);
  if (form.isConnected) close();
});
