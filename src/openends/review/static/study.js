// The study page: which parts are drawn again after what.
import { watch } from "./changes.js";
import { drawCodebook, numbers } from "./codebook.js";
import { hear, newest, on, one } from "./dom.js";
import "./keys.js";
import { ids, isQueue, moveTo, redraw, rows } from "./list.js";
import { enter, go, here, showOutcome } from "./place.js";
import "./results.js";
import { markup } from "./server.js";

const loadAccuracy = newest(() => markup("accuracy", here()));

function drawCounts() {
  if (one("#accuracy")) loadAccuracy((content) => one("#accuracy")?.replaceChildren(content));
  return drawCodebook();
}

hear("arrived", () => {
  one("#stale").hidden = true;
  drawCounts();
});
hear("decided", drawCounts);

hear("changed", async ({ action, show: place }) => {
  const before = numbers();
  await drawCounts();
  const sameCodes = !place && numbers() === before;
  const sameHeading = ["undo", "redo"].includes(action) || !(here().has("code") || here().has("net"));
  if (isQueue() || (rows().length && sameCodes && sameHeading)) {
    const [first] = await redraw(ids(rows()));
    if (action === "undo") moveTo(first);
  } else if (place) go(place);
  else showOutcome();
});

// Counts follow at once. The list waits until the analyst asks.
hear("outdated", (news) => {
  drawCounts();
  if (!news && (isQueue() || !one("#stale").hidden)) return;
  one("#stale span").textContent = news || "The coder has learned from your decisions.";
  one("#stale").hidden = false;
});
on("click", "#stale button", showOutcome);

enter();
watch();
