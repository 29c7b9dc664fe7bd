// Requests to the server. What it refuses is thrown as a Refusal that a person can read.
import { one, parse } from "./dom.js";

export class Refusal extends Error {}

const text = ({ body }) => new TextDecoder().decode(body);

async function receive(response) {
  const { ok, status, headers } = response;
  return { ok, status, headers, body: await response.arrayBuffer() };
}

export async function request(path, options) {
  const reply = await fetch(path, options).then(receive).catch(() => null);
  const stopped = !reply || reply.status === 403;
  one("#stopped").hidden = !stopped;
  if (stopped) throw new Refusal(options ? "That was not saved: openends has stopped." : "");
  if (!reply.ok) throw new Refusal(text(reply));
  return reply;
}

export const markup = async (path, query = "") => parse(text(await request(`${path}?${query}`)));

export const read = async (path, options) => JSON.parse(text(await request(path, options)));

export function post(path, values) {
  if (values instanceof FormData) return read(path, { method: "POST", body: values });
  return read(path, { method: "POST", body: JSON.stringify(values), headers: { "Content-Type": "application/json" } });
}
