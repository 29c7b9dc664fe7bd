// A dropped file goes to the field that it is dropped on, or else to the page's large one.
import { on, one } from "./dom.js";

const fieldAt = ({ target }) => (target.closest("label:has([type=file])") ?? one(".drop"))?.control;
const carriesFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");

function aim(field) {
  one("label.target")?.classList.remove("target");
  field?.closest("label").classList.add("target");
}

on("dragover", "html", (_, event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = fieldAt(event) ? "copy" : "none";
  aim(fieldAt(event));
});
on("dragleave", "html", () => aim(null));
on("drop", "html", (_, event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  aim(null);
  const field = fieldAt(event);
  if (!field) return;
  field.files = event.dataTransfer.files;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
});
