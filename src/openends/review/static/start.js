// From an export to a study or a wave: upload, answer one form, watch the progress.
import { all, busy, newest, on, one } from "./dom.js";
import "./drops.js";
import { follow } from "./jobs.js";
import { leave } from "./notices.js";
import { Refusal, markup, read, root } from "./server.js";

const stage = one("#stage");
const problem = one(".start > .problem");
const load = newest((values) => markup(stage.dataset.next, values));

async function upload(file) {
  if (!file) return;
  problem.replaceChildren();
  if (file.size > Number(stage.dataset.limit)) throw new Refusal({ text: stage.dataset.tooLarge });
  const form = new FormData();
  form.set("export", file);
  await ask(await busy(stage, read(`${root}upload`, form)), "h1");
}

function ask(values, focus) {
  const show = (content) => {
    stage.replaceChildren(content);
    (one(focus, stage) ?? one("h1", stage)).focus();
  };
  return busy(stage, load(show, values));
}

async function finish(reply) {
  const outcome = await follow(await reply);
  if (!outcome) return;
  stage.inert = true; // The next page takes a moment to come.
  leave(root + outcome.address, outcome.message);
}

on("change", "#export", (field) => upload(field.files[0]).finally(() => (field.value = "")));
on("change", "[data-rereads]", ({ form, name }) => {
  problem.replaceChildren();
  const values = new FormData(form);
  if (name === "sheet") values.delete("header");
  return ask(values, `[name=${name}]`);
});
on("keydown", "input[data-rereads]", (field, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // It asks for the file to be read again, not for it to be coded.
  field.blur();
});
on("click", "#untick", () => all("[name=columns]").forEach((box) => (box.checked = false)));
on("submit", "#stage form", (form, event) => {
  event.preventDefault();
  if (stage.ariaBusy === "true") return;
  problem.replaceChildren();
  busy(stage, finish(read(form.dataset.action, new FormData(form, event.submitter))));
});
addEventListener("pageshow", () => (stage.inert = false));

if (stage.dataset.job) finish({ job: stage.dataset.job });
