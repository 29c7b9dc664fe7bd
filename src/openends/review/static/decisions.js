// A person's decisions on the selected answers, or else on the one under the cursor.
import { emit, on } from "./dom.js";
import { cursor, move, moveTo, redraw, rows, selectAll, selected, wholeList } from "./list.js";
import { say } from "./notices.js";
import { pickCode } from "./picker.js";
import { here } from "./place.js";
import { send } from "./state.js";
import { inTurn } from "./turns.js";

const targets = () => (selected().length ? selected() : [cursor()].filter(Boolean));

const codesOf = (row) => row.dataset.codes.split(",").filter(Boolean).map(Number);

/** `what` is one of {}, {add}, {remove}, {status} and {clear}. It builds on what the rows show. */
export function decide(what, some = targets(), everything = wholeList()) {
  if (!some.length) return null;
  const query = here();
  return inTurn(async () => {
    const accepted = !everything && some.every((row) => row.dataset.confirmed === "true");
    if (accepted && !Object.keys(what).length) return;
    const shown = some.map((row) => ({
      id: Number(row.dataset.id),
      codes: codesOf(row),
      status: row.dataset.status,
      sampled: "sampled" in row.dataset,
    }));
    const { message } = await send("decide", { ...what, shown, everything }, query);
    say(message, everything || some.length > 1 ? "" : "unseen");
    await redraw(everything ? rows() : some);
    emit("changed");
  });
}

/** Decide, and go on to the next answer without waiting for the server. */
export function settle(what = {}) {
  const several = selected().length > 0;
  decide(what);
  if (several) selectAll(false);
  else move(1);
}

export function removeNth(position) {
  const code = cursor() && codesOf(cursor())[position - 1];
  if (Number.isInteger(code)) decide({ remove: code }, [cursor()], false);
}

export async function choose(verb, some = targets(), everything = wholeList()) {
  if (!some.length) return;
  const held = some.length === 1 && !everything ? codesOf(some[0]) : [];
  some[0].classList.add("picking");
  const choice = await pickCode(verb, held, some[0]);
  some[0].classList.remove("picking");
  if (choice?.status) decide(choice, some, everything);
  else if (choice) decide({ [held.includes(choice.code) ? "remove" : verb]: choice.code }, some, everything);
}

on("click", ".answer [data-decide]", (button) => {
  const row = button.closest(".answer");
  moveTo(row);
  const { decide: verb, code } = button.dataset;
  if (verb === "add") choose("add", [row], false);
  else decide({ accept: {}, clear: { clear: true }, remove: { remove: Number(code) } }[verb], [row], false);
});
on("click", "#bulk [data-decide]", ({ dataset: { decide: verb } }) =>
  verb === "accept" || verb === "clear" ? settle(verb === "clear" ? { clear: true } : {}) : choose(verb),
);
