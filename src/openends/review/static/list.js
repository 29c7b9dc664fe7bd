// The list of answers: its cursor and its further pages.
// Rows are only ever appended or redrawn where they stand, so nothing moves under the cursor.
import { all, emit, hear, on, one } from "./dom.js";
import { here, view } from "./place.js";
import { markup } from "./server.js";

const ROWS_AHEAD = 8;

export const rows = () => all(".answer");
export const cursor = () => one(".answer.cursor");
export const ids = (some) => some.map((each) => each.dataset.id).join();
export const isQueue = () => ["queue", "sample"].includes(view());

/** Only the row under the cursor, with its controls, is in the way of the Tab key. */
function mark(row, pointed) {
  row.classList.toggle("cursor", pointed);
  for (const each of [row, ...all("[tabindex]", row)]) each.tabIndex = pointed ? 0 : -1;
}

function point(target) {
  const before = cursor();
  if (before === target) return;
  if (before) mark(before, false);
  mark(target, true);
  emit("moved");
}

export function moveTo(target) {
  if (!target) return;
  target.focus({ preventScroll: true });
  point(target);
  target.scrollIntoView({ block: "nearest" });
  if (rows().slice(-ROWS_AHEAD).includes(target)) extend();
}

/** From outside the list, the first move only goes to the cursor. */
export function move(steps) {
  const inside = document.activeElement.closest("#rows, #bulk");
  emit("moved");
  moveTo(rows()[rows().indexOf(cursor()) + (inside ? steps : 0)]);
}

/** Redraw these rows as the study now has them. Returns those on which the decision differs. */
export async function redraw(some) {
  if (!some.length) return [];
  const content = await markup(`rows?${here()}`, { ids: ids(some) });
  const decision = ({ dataset }) => dataset.confirmed === "true" && dataset.status + dataset.codes;
  const changed = some.filter((old) => {
    const fresh = content.getElementById(old.id);
    if (!fresh) return false;
    const differs = decision(old) !== decision(fresh);
    const focused = old.contains(document.activeElement) && document.activeElement.id;
    one(".pick", fresh).checked = one(".pick", old).checked;
    Object.assign(old.dataset, fresh.dataset);
    old.replaceChildren(...fresh.childNodes);
    mark(old, old === cursor());
    if (focused !== false) (document.getElementById(focused) ?? old).focus({ preventScroll: true });
    return differs;
  });
  emit("rows", []);
  return changed;
}

async function extend() {
  const end = one("#more");
  if (!end || end.ariaBusy === "true" || end.closest("[inert]")) return;
  end.ariaBusy = "true";
  try {
    const content = await markup(`more?${here()}`, { within: one("#rows").dataset.ids, skip: ids(rows()) });
    if (!end.isConnected) return;
    const added = all(".answer", content);
    one("#rows").append(...added);
    emit("rows", added);
    if (!one("#more", content)) end.remove();
    watchEnd();
  } finally {
    end.ariaBusy = "false";
  }
}

const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && extend(), {
  root: one("#view"),
  rootMargin: "400px",
});

function watchEnd() {
  nearEnd.disconnect();
  if (one("#more")) nearEnd.observe(one("#more"));
}

hear("arrived", () => {
  watchEnd();
  emit("rows", []);
  if (rows().length && !cursor()) (isQueue() ? moveTo : point)(rows()[0]);
});
on("focusin", ".answer", point);
on("click", "#more", extend);
on("click", ".skip", (_, event) => {
  event.preventDefault();
  (cursor() ?? one("#view")).focus();
});
