// Files for the analyst to keep.
import { busy, on } from "./dom.js";
import { say } from "./notices.js";
import { here } from "./place.js";
import { request } from "./server.js";
import { saved } from "./turns.js";

export function saveAs(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  say(`Downloaded ${name}`);
}

/**
 * It waits for the changes before it, such as a title that has just been typed. The file is fetched
 * first, so that a slow download shows it and a failed one says why.
 */
async function download({ dataset, form }) {
  await saved();
  const { headers, body } = await request(`${dataset.download}?${here()}`, form ? new FormData(form) : {});
  saveAs(new Blob([body]), decodeURIComponent(headers.get("Content-Disposition").split("UTF-8''")[1]));
}

on("click", "[data-download]", (button) => button.ariaBusy === "true" || busy(button, download(button)));
