// Requests to the server. What it refuses is thrown as a Refusal that a person can read.
import { one, parse } from "./dom.js";

export const root = document.body.dataset.root;

export class Refusal extends Error {
  /** `setting` names the control that would mend it. A `conflict` is with newer work. */
  constructor({ text, setting = "", conflict = false, stopped = false }) {
    super(text);
    Object.assign(this, { setting, conflict, stopped });
  }
}

const text = ({ body }) => new TextDecoder().decode(body);

async function receive(response) {
  const { ok, status, headers } = response;
  return { ok, status, headers, body: await response.arrayBuffer() };
}

function formOf(values) {
  if (values instanceof FormData) return values;
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** With `values`, a form or an object, it is a POST. */
export async function request(path, values) {
  const options = values && { method: "POST", body: formOf(values) };
  const reply = await fetch(path, options).then(receive).catch(() => null);
  const stopped = !reply || reply.status === 403;
  one("#stopped").hidden = !stopped;
  if (stopped) throw new Refusal({ text: "openends has stopped.", stopped });
  if (reply.ok) return reply;
  const ours = reply.headers.get("Content-Type") === "application/json";
  throw new Refusal(ours ? JSON.parse(text(reply)) : { text: text(reply) });
}

export const markup = async (path, values) => parse(text(await request(path, values)));

export const read = async (path, values) => JSON.parse(text(await request(path, values)));
