// Finding, listening to and filling elements.

export const one = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Listen on every element that matches, now or later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

/** Markup comes only from the server's templates, which escape all text. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export const cloneOf = (template) => one(template).content.firstElementChild.cloneNode(true);

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Whether a key belongs to an input method. Safari tells only by the key's code. */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** Make the children of `old` like those of `fresh`. Elements stay if they can, and so do clicks on them. */
export function patch(old, fresh) {
  const children = [...fresh.childNodes];
  if (old.childNodes.length !== children.length) return old.replaceChildren(...children);
  return [...old.childNodes].forEach((child, position) => {
    const wanted = children[position];
    if (child.isEqualNode(wanted)) return;
    if (!child.tagName || child.tagName !== wanted.tagName || child.id !== wanted.id) return child.replaceWith(wanted);
    for (const name of child.getAttributeNames()) if (!wanted.hasAttribute(name)) child.removeAttribute(name);
    for (const { name, value } of wanted.attributes) child.setAttribute(name, value);
    patch(child, wanted);
  });
}

export const emit = (type, detail) => document.dispatchEvent(new CustomEvent(type, { detail }));
export const hear = (type, handle) =>
  document.addEventListener(type, (event) => handle(event.detail));

/** Run `action` once calls to the returned function have paused. */
export function settled(action, milliseconds) {
  let timer;
  const cancel = () => clearTimeout(timer);
  const call = (...values) => {
    cancel();
    timer = setTimeout(action, milliseconds, ...values);
  };
  return Object.assign(call, { cancel });
}

/** Wrap a loader so that a slow, older call can never overwrite a newer one. */
export function newest(load) {
  let calls = 0;
  return async (show, ...values) => {
    const call = ++calls;
    const result = await load(...values);
    if (call === calls) show(result);
  };
}

/** Mark an element as busy until `work` ends. */
export async function busy(element, work) {
  element.ariaBusy = "true";
  try {
    return await work;
  } finally {
    element.ariaBusy = "false";
  }
}
