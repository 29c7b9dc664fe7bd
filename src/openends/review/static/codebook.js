// The codebook at the side: live counts, renaming in place, and dragging codes together.
import { change } from "./changes.js";
import { openDialog } from "./dialogs.js";
import { all, composing, hear, newest, on, one, patch } from "./dom.js";
import { here } from "./place.js";
import { markup } from "./server.js";

const side = one("#codebook");
const load = newest(() => markup(`codebook?${here()}`));
let dragged = null;

function markListed() {
  const listed = one("#outcome")?.dataset.of?.split(" ") ?? [];
  for (const link of all("a", side)) link.ariaCurrent = listed.includes(link.getAttribute("href")) ? "true" : null;
}

hear("arrived", markListed);

export const drawCodebook = () =>
  load((content) => {
    if (dragged || one("input", side)) return;
    const focused = side.contains(document.activeElement) && document.activeElement.id;
    patch(side, content);
    markListed();
    if (focused) document.getElementById(focused)?.focus();
  });

function rename(entry) {
  const link = one("a", entry);
  const { code, net, label } = entry.dataset;
  const field = Object.assign(document.createElement("input"), { value: label, dir: "auto", ariaLabel: "New name" });
  entry.draggable = false;
  link.replaceWith(field);
  field.select();
  field.focus();
  const finish = (keep) => {
    field.onblur = null;
    field.replaceWith(link);
    entry.draggable = Boolean(code);
    link.focus();
    const name = field.value.trim();
    const about = `Rename “${label}” to “${name}”`;
    if (!keep || !name || name === label) drawCodebook();
    else if (code) change("edit", { code, label: name, was: JSON.stringify({ label }) }, about);
    else change("rename-net", { old: net, name }, about, { merge: () => openDialog("join-nets", { old: net, name }) });
  };
  field.onblur = () => finish(true);
  field.onkeydown = (event) => {
    if (composing(event) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    finish(event.key === "Enter");
  };
}

on("dblclick", ".entry[data-net] a", (link) => rename(link.closest(".entry")));
on("keydown", ".entry[data-net] a", (link, event) => event.key === "F2" && rename(link.closest(".entry")));

// In a narrow window the codebook is a drawer.
on("click", ".side:popover-open :is(a, [data-dialog], #add-code)", (link) => link.closest(".side").hidePopover());

function aim(target) {
  one(".target", side)?.classList.remove("target");
  target?.classList.add("target");
}

on("dragstart", ".code", (entry, event) => {
  dragged = entry;
  event.dataTransfer.setData("text/plain", entry.dataset.label);
  side.classList.add("dragging");
});
on("dragend", ".code", () => {
  dragged = null;
  aim(null);
  side.classList.remove("dragging");
  drawCodebook();
});
on("dragover", "#codebook [data-net]", (target, event) => {
  if (!dragged || target === dragged) return;
  event.preventDefault();
  aim(target);
});
on("drop", "#codebook [data-net]", ({ dataset: onto }, event) => {
  event.preventDefault();
  if (!dragged) return;
  const { code, net, label } = dragged.dataset;
  if (onto.code) openDialog("join", { subject: code, onto: onto.code });
  else if (onto.net !== net) change("group", { codes: code, net: onto.net }, `Move “${label}”`);
});
