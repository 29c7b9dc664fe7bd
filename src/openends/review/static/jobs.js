// Long work on the server: how far it has come, and stopping it.
import { count, one } from "./dom.js";
import { Refusal, read, root } from "./server.js";

const panel = one("#progress");

function draw({ title, step, done, total }) {
  one("h2", panel).textContent = title;
  one("#step").textContent = step;
  one("#amount").textContent = total ? `${count(done)} of ${count(total)}` : "";
  if (total) one("progress", panel).value = done / total;
  else one("progress", panel).removeAttribute("value");
  if (!panel.open) panel.showModal();
}

/** Resolves to the outcome of a reply that has one or names a job, or to null if that is stopped. */
export async function follow(reply) {
  if (!("job" in reply)) return reply.outcome;
  const address = `${root}job/${reply.job}`;
  one("button", panel).onclick = () => read(`${address}/stop`, {});
  try {
    for (;;) {
      const job = await read(address);
      if (job.problem) throw new Refusal(job.problem);
      if (!job.running) return job.outcome;
      draw(job);
      await new Promise((resume) => setTimeout(resume, 200));
    }
  } finally {
    panel.close();
  }
}

panel.addEventListener("cancel", (event) => event.preventDefault());
