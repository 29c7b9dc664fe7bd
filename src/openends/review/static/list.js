// The list of answers: its cursor, its selection and its further pages.
// Rows are only ever appended or redrawn where they stand, so nothing moves under the cursor.
import { all, hear, on, one } from "./dom.js";
import { here, view } from "./place.js";
import { markup } from "./server.js";

const ROWS_AHEAD = 8;
let everything = false;
let anchor = null;

export const rows = () => all(".answer");
export const cursor = () => one(".answer.cursor");
const ids = (some) => some.map((each) => each.dataset.id).join();
export const selected = () => all(".answer.selected");
export const wholeList = () => everything;
export const isQueue = () => ["queue", "sample"].includes(view());

function point(target) {
  for (const each of all(".answer.cursor")) {
    each.classList.remove("cursor");
    each.tabIndex = -1;
  }
  target.classList.add("cursor");
  target.tabIndex = 0;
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
  const inside = document.activeElement.closest("#rows");
  moveTo(rows()[rows().indexOf(cursor()) + (inside ? steps : 0)]);
}

/** Redraw these rows as the study now has them. Returns those on which the decision differs. */
export async function redraw(some) {
  if (!some.length) return [];
  const content = await markup("rows", here({ ids: ids(some) }));
  const decision = ({ dataset }) => dataset.confirmed === "true" && dataset.status + dataset.codes;
  return some.filter((old) => {
    const fresh = content.getElementById(old.id);
    if (!fresh) return false;
    const differs = decision(old) !== decision(fresh);
    const focused = old.contains(document.activeElement);
    one(".pick", fresh).checked = one(".pick", old).checked;
    Object.assign(old.dataset, fresh.dataset);
    old.replaceChildren(...fresh.childNodes);
    if (focused) old.focus({ preventScroll: true });
    return differs;
  });
}

async function extend() {
  const end = one("#more");
  if (!end || end.ariaBusy === "true" || end.closest("[inert]")) return;
  end.ariaBusy = "true";
  try {
    const content = await markup("rows", here({ skip: ids(rows()) }));
    if (!end.isConnected) return;
    for (const box of all(".pick", content)) box.checked = everything;
    one("#rows").append(...all(".answer", content));
    countSelection();
    if (!one("#more", content)) end.remove();
    watchEnd();
  } finally {
    end.ariaBusy = "false";
  }
}

function countSelection() {
  for (const each of rows()) each.classList.toggle("selected", one(".pick", each).checked);
  const bar = one("#bulk");
  const number = everything ? Number(bar.dataset.total) : selected().length;
  document.body.classList.toggle("selecting", number > 0);
  if (!bar) return;
  bar.hidden = !number;
  one("output", bar).textContent = `${number.toLocaleString("en")} selected`;
  Object.assign(one("#pick-all") ?? {}, { checked: everything, indeterminate: !everything && number > 0 });
}

export function selectAll(wanted) {
  everything = wanted;
  for (const box of all(".pick")) box.checked = wanted;
  countSelection();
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
  selectAll(false);
  anchor = null;
  watchEnd();
  if (rows().length) (isQueue() ? moveTo : point)(rows()[0]);
});
on("focusin", ".answer", point);
on("click", "#more", extend);
on("click", "#pick-all", (box) => selectAll(box.checked));
on("click", "#pick-none", () => selectAll(false));
on("click", ".pick", (box, event) => {
  const boxes = all(".pick");
  if (event.shiftKey && anchor !== null) {
    const ends = [anchor, boxes.indexOf(box)];
    for (const each of boxes.slice(Math.min(...ends), Math.max(...ends))) each.checked = box.checked;
  }
  anchor = boxes.indexOf(box);
  everything = false;
  countSelection();
});
