// Keeps what is typed in a form, in this tab, until the server has taken it.
//
// A form takes part by having `data-form`. A part of it whose fields come and go has `data-grows`.

import { find, make } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */
/** @typedef {{values: [string, string, boolean][], grown: string[], version?: string}} Typed */

const VERSION = "[name=version], [name=seen]";

/** Nothing, where the browser allows no storage. */
const storage = (() => {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
})();

/**
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    storage?.setItem(key, JSON.stringify(value));
  } catch {
    // With the storage full, an older copy must not come back in place of this one.
    forget(key);
  }
}

/** @param {string} key */
export const recall = (key) => JSON.parse(storage?.getItem(key) ?? "null");

/** @param {string} key */
export const forget = (key) => storage?.removeItem(key);

export const forgetAll = () => storage?.clear();

/** @returns {string} This page's address, without its notice. */
export function here() {
  const query = new URLSearchParams(location.search);
  query.delete("done");
  return [location.pathname, String(query)].filter(Boolean).join("?");
}

/**
 * @param {HTMLFormElement} form
 * @param {string} [name]
 * @param {string} [address]
 * @returns {string}
 */
export function keyOf(form, name = form.dataset.form, address = here()) {
  const subject = form.querySelector("[name=target], [name=document], [name=item]")?.getAttribute("value");
  return [find(document, "main").dataset.member, address, form.getAttribute("action"), name, subject].join(" ");
}

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  const all = /** @type {NodeListOf<Field>} */ (form.querySelectorAll(":is(input, textarea, select)[name]"));
  return [...all].filter(({ type }) => !["hidden", "password", "file", "search"].includes(type));
}

/** @param {Field} field */
const isTick = (field) => ["checkbox", "radio"].includes(field.type);

/**
 * @param {HTMLFormElement} form
 * @returns {Typed}
 */
function typedIn(form) {
  return {
    values: fieldsOf(form).map((field) => [field.name, field.value, field.matches(":checked")]),
    grown: [...form.querySelectorAll("[data-grows]")].map((part) => part.innerHTML),
    version: form.querySelector(VERSION)?.getAttribute("value") ?? undefined,
  };
}

/** @param {HTMLFormElement | null} form */
export function keep(form) {
  if (form?.dataset.form && fieldsOf(form).length > 0) remember(keyOf(form), typedIn(form));
}

/**
 * @param {HTMLFormElement} form
 * @returns {boolean} Whether that changed anything.
 */
export function restore(form) {
  /** @type {Typed | null} */
  const typed = form.dataset.form ? recall(keyOf(form)) : null;
  const before = JSON.stringify(typedIn(form).values);
  if (!typed) return false;
  if (JSON.stringify(typed.values) === before) {
    forget(keyOf(form));
    return false;
  }
  form.querySelectorAll("[data-grows]").forEach((part, position) => (part.innerHTML = typed.grown[position] ?? part.innerHTML));
  const left = [...typed.values];
  for (const field of fieldsOf(form)) {
    const position = left.findIndex(([name, value]) => name === field.name && (!isTick(field) || value === field.value));
    if (position < 0) continue;
    const [[, value, checked]] = left.splice(position, 1);
    if (isTick(field) ? field.matches(":checked") === checked : field.value === value) continue;
    Object.assign(field, isTick(field) ? { checked } : { value });
    for (let fold = field.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open ||= !fold.matches(".menu");
  }
  // A list that comes a page at a time keeps the ticks of its other pages.
  for (const [name, value, checked] of left) {
    if (checked) form.querySelector(`[data-elsewhere="${name}"]`)?.append(make("input", { type: "checkbox", name, value, checked }));
  }
  if (JSON.stringify(typedIn(form).values) === before) return false;
  // It was typed over that version, so saving it must not overwrite a later one unasked.
  if (typed.version) form.querySelector(VERSION)?.setAttribute("value", typed.version);
  return true;
}

for (const type of ["input", "change", "click"]) {
  document.addEventListener(type, (event) => {
    const form = event.composedPath().find((element) => element instanceof HTMLFormElement);
    // A click counts where it may have added or removed a row.
    if (form && (type !== "click" || /** @type {Element} */ (event.target).closest("[type=button]:not([data-closes])"))) keep(form);
  });
}
