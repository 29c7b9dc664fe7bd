// Requests to the server. What it refuses is thrown as a Refusal that a person can read.
import { one, parse } from "./dom.js";

export class Refusal extends Error {}

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  const stopped = !response || response.status === 403;
  one("#stopped").hidden = !stopped;
  if (stopped) {
    throw new Refusal(options ? "That was not saved: openends has stopped." : "");
  }
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

export const markup = async (path, query = "") =>
  parse(await (await request(`${path}?${query}`)).text());

export const read = async (path) => (await request(path)).json();

export async function post(path, values) {
  const content =
    values instanceof FormData
      ? { body: values }
      : { body: JSON.stringify(values), headers: { "Content-Type": "application/json" } };
  return (await request(path, { method: "POST", ...content })).json();
}
