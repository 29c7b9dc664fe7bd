// The selection is a set of answers: the ticked rows or, after "select all", the list's set without the others.
import { all, count, hear, on, one, plural } from "./dom.js";
import { cursor, ids, rows } from "./list.js";

const bar = one("#bulk");
let everything = false;
let anchor = null;
let spent = false;

const ticked = (wanted = true) => rows().filter((row) => one(".pick", row).checked === wanted);
const sum = (some, name) => some.reduce((total, { dataset }) => total + Number(dataset[name] ?? 1), 0);

/** `name` is "total" for distinct answers, "count" with repeats, or "given" with those outside the group. */
const size = (name) => (everything ? one("#rows").dataset[name] - sum(ticked(false), name) : sum(ticked(), name));

export const selecting = () => size("total") > 0;

/** A target holds the `rows` that are drawn, and the `set` that names all of its answers. */
export const only = (row) => ({ rows: [row], set: { ids: ids([row]) }, total: 1 });

/** What a change applies to: the selection, or else the row under the cursor. */
export function target() {
  if (!selecting()) return cursor() && only(cursor());
  const list = one("#rows");
  const set = everything ? { within: list.dataset.ids, skip: ids(ticked(false)) } : { ids: ids(ticked()) };
  return { rows: ticked(), set, total: size("total"), list };
}

/** Once it has been changed, the selection lasts only until the cursor moves on. */
export const spend = () => (spent = true);

function draw() {
  for (const row of rows()) row.classList.toggle("selected", one(".pick", row).checked);
  const [total, inside, given] = ["total", "count", "given"].map(size);
  bar.hidden = !total;
  one("strong", bar).textContent = `${count(total)} selected`;
  one("span", bar).textContent = [
    inside > total && `With repeats, ${plural(inside, "answer")}.`,
    given > inside && `A change also reaches ${plural(given - inside, "identical answer")} outside this group.`,
  ].filter(Boolean).join(" ");
  const whole = total > 0 && total === Number(one("#rows").dataset.total);
  Object.assign(one("#pick-all") ?? {}, { checked: whole, indeterminate: !whole && total > 0 });
}

export function selectAll(wanted) {
  everything = wanted;
  spent = false;
  anchor = null;
  for (const box of all(".pick")) box.checked = wanted;
  draw();
}

hear("leaving", () => selectAll(false));
hear("moved", () => spent && selectAll(false));
hear("rows", (added) => {
  for (const row of added) one(".pick", row).checked = everything;
  if (everything) draw();
});
on("click", "#pick-all", (box) => selectAll(box.checked));
on("click", "#pick-none", () => {
  selectAll(false);
  cursor()?.focus();
});
on("pointerdown", ".picking-area", () => (spent = false));
on("click", ".pick", (box, event) => {
  const boxes = all(".pick");
  if (event.shiftKey && anchor !== null) {
    const ends = [anchor, boxes.indexOf(box)];
    for (const each of boxes.slice(Math.min(...ends), Math.max(...ends))) each.checked = box.checked;
  }
  anchor = boxes.indexOf(box);
  spent = false;
  draw();
});
