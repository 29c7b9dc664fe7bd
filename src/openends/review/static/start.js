// From an export to a study: upload, choose the questions, watch the progress.
import { all, busy, on, one } from "./dom.js";
import "./notices.js";
import { Refusal, markup, post, read } from "./server.js";

const stage = one("#stage");
const problem = one(".problem");

async function upload(file) {
  if (!file) return;
  problem.replaceChildren();
  if (file.size > Number(stage.dataset.limit)) throw new Refusal(stage.dataset.tooLarge);
  const form = new FormData();
  form.set("export", file);
  await ask(await busy(stage, post("upload", form)), "h1");
}

async function ask(values, focus) {
  stage.replaceChildren(await busy(stage, markup(stage.dataset.next, new URLSearchParams(values))));
  one(focus, stage).focus();
}

async function follow() {
  const job = await read("job");
  one("#progress").hidden = !job.running;
  stage.hidden = job.running;
  if (job.running) {
    one("#step").textContent = job.step;
    one("#amount").textContent = job.total ? `${job.done.toLocaleString("en")} of ${job.total.toLocaleString("en")}` : "";
    if (job.total) one("progress").value = job.done / job.total;
    else one("progress").removeAttribute("value");
    setTimeout(follow, 200);
  } else if (job.problem) problem.textContent = job.problem;
  else location.replace("./");
}

on("change", "#export", (field) => upload(field.files[0]).finally(() => (field.value = "")));
on("change", "[name=sheet]", ({ form, value, options }) => {
  problem.replaceChildren();
  const sheets = [...options].map((option) => ["sheets", option.value]);
  return ask([["upload", form.upload.value], ["sheet", value], ...sheets], "[name=sheet]");
});
on("dragover", "body", (_, event) => {
  event.preventDefault();
  one(".drop")?.classList.add("target");
});
on("dragleave", "body", () => one(".drop")?.classList.remove("target"));
on("drop", "body", (_, event) => {
  if (event.target.matches("[type=file]")) return;
  event.preventDefault();
  one(".drop")?.classList.remove("target");
  upload(event.dataTransfer.files[0]);
});
on("click", "#untick", () => all("[name=columns]").forEach((box) => (box.checked = false)));
on("submit", "#stage form", async (form, event) => {
  event.preventDefault();
  problem.replaceChildren();
  await busy(stage, post(form.dataset.action, new FormData(form, event.submitter)));
  await follow();
});

if (!one("#progress").hidden) follow();
