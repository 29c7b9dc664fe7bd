// A person's decisions on the selected answers, or else on the one under the cursor.
import { emit, on, one, plural } from "./dom.js";
import { cursor, move, moveTo, redraw } from "./list.js";
import { explain, say } from "./notices.js";
import { pickCode } from "./picker.js";
import { here } from "./place.js";
import { only, selectAll, selecting, spend, target } from "./selection.js";
import { Refusal } from "./server.js";
import { send } from "./state.js";
import { inTurn } from "./turns.js";
import { keep } from "./unsaved.js";

const codesOf = (row) => row.dataset.codes.split(",").filter(Boolean).map(Number);
const labelOf = (code) => `“${one(`#codebook [data-code="${code}"]`)?.dataset.label ?? code}”`;

function nameOf({ add, remove, status, clear, tone, code }) {
  if (add !== undefined) return `Add ${labelOf(add)}`;
  if (remove !== undefined) return `Remove ${labelOf(remove)}`;
  if (tone !== undefined) return `Change the tone of ${labelOf(code)}`;
  if (status) return `Mark as ${one(`#picker [data-status=${status}]`).dataset.label}`;
  return clear ? "Give back to the coder" : "Accept";
}

function describe({ rows: [row], total }) {
  if (total > 1 || !row) return plural(total, "answer");
  const text = one(".verbatim", row).textContent.trim();
  return `“${text.length > 40 ? `${text.slice(0, 39)}…` : text}”`;
}

const shownBy = (row) => ({
  id: Number(row.dataset.id),
  verdict: codesOf(row).length ? codesOf(row) : row.dataset.status,
  revision: Number(row.dataset.revision),
  sampled: "sampled" in row.dataset,
});

async function save(what, chosen, query) {
  const { set, total, list } = chosen;
  const rows = chosen.rows.map((row) => document.getElementById(row.id) ?? row); // A retry may be in another list.
  const accepted = rows.length === total && rows.every((row) => row.dataset.confirmed === "true");
  if (accepted && !Object.keys(what).length) return;
  const values = { ...what, ...set, revision: list?.dataset.revision, shown: JSON.stringify(rows.map(shownBy)) };
  try {
    const { message, state } = await send("decide", values, query);
    if (set.within) list.dataset.revision = state.revision;
    say(message, total > 1 ? "" : "unseen");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    keep(error, nameOf(what), () => decide(what, chosen), rows, describe(chosen));
    if (!error.conflict) return;
  }
  await redraw(rows.filter((row) => row.isConnected)).catch(explain);
  emit("changed");
}

/**
 * `what` is one of {}, {add}, {remove}, {status}, {code, tone} and {clear}. It builds on what the
 * rows show once the decisions before it are drawn; a function gives it only then.
 */
export function decide(what, chosen = target()) {
  if (!chosen) return;
  if (chosen.list) spend();
  const query = here();
  inTurn(() => {
    const due = typeof what === "function" ? what() : what;
    return due && save(due, chosen, query);
  });
}

/** Decide, and go on to the next answer without waiting for the server. */
export function settle(what = {}) {
  decide(what);
  if (!selecting()) return move(1);
  selectAll(false);
  cursor().focus({ preventScroll: true });
}

export function removeNth(position) {
  const row = cursor();
  const code = () => codesOf(row)[position - 1];
  if (row) decide(() => code() !== undefined && { remove: code() }, only(row));
}

export async function choose(verb, chosen = target()) {
  if (!chosen) return;
  const [row = cursor()] = chosen.rows;
  const held = chosen.total === 1 && chosen.rows.length ? codesOf(row) : [];
  row.classList.add("picking");
  const choice = await pickCode(verb, held, row);
  row.classList.remove("picking");
  if (choice?.status) decide(choice, chosen);
  else if (choice) decide({ [verb === "add" && !held.includes(choice.code) ? "add" : "remove"]: choice.code }, chosen);
}

on("click", ".answer [data-decide]", (button) => {
  const row = button.closest(".answer");
  const { decide: verb, code, tone } = button.dataset;
  if (!row.contains(document.activeElement)) moveTo(row);
  if (verb === "add") choose("add", only(row));
  else decide({ accept: {}, clear: { clear: true }, remove: { remove: code }, tone: { code, tone } }[verb], only(row));
});
on("click", "#bulk [data-decide]", ({ dataset: { decide: verb } }) =>
  verb === "accept" || verb === "clear" ? settle(verb === "clear" ? { clear: true } : {}) : choose(verb),
);
