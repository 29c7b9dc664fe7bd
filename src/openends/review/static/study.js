// The study page: which parts are drawn again after what.
import { drawCodebook } from "./codebook.js";
import { hear, newest, on, one } from "./dom.js";
import "./drops.js";
import "./keys.js";
import { isQueue } from "./list.js";
import { here, show } from "./place.js";
import "./results.js";
import { markup } from "./server.js";
import { watch } from "./state.js";

const stale = one("#stale");
const loadAccuracy = newest(() => markup(`accuracy?${here()}`));

function drawAccuracy() {
  if (one("#accuracy")) loadAccuracy((content) => one("#accuracy")?.replaceChildren(content));
}

function drawCounts() {
  drawAccuracy();
  drawCodebook();
}

hear("leaving", () => (stale.hidden = true));
hear("arrived", drawAccuracy);
hear("changed", drawCounts);

// Counts follow at once. The list waits until the analyst asks.
hear("outdated", (news) => {
  drawCounts();
  if (!news && (isQueue() || !stale.hidden)) return;
  one("span", stale).textContent = news || (one("#rows") ? "The coder has learned from your decisions." : "The study has changed.");
  stale.hidden = false;
});
on("click", "#stale button", () => show());

// The study's revision is noted first, so that no change after the first view goes unnoticed.
await watch();
show(history.state ?? {});
drawCodebook();
