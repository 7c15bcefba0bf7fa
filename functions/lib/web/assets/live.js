// Keeps the parts of a page marked data-live as the server has them, without disturbing what someone is typing.

import { call } from "./network.js";

/** @type {Map<string, string>} What the server last sent for each part. */
const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
let asked = 0;
let shown = 0;
let timer = 0;
let delay = 0;

/**
 * Fetches the page again, and keeps doing so while it says that it is busy.
 * @returns {Promise<boolean>} Whether the server was reached.
 */
export function refresh() {
  delay = 250;
  return poll();
}

/** @returns {Promise<boolean>} */
async function poll() {
  clearTimeout(timer);
  const turn = ++asked;
  const answer = await call(location.pathname + location.search).catch(() => null);
  const status = answer?.response.status;
  // The link has ended or wants a code, or the request is erased. The page that says so is another one.
  if (status === 403 || status === 404 || status === 410) location.reload();
  if (answer?.response.ok && turn > shown) {
    shown = turn;
    show(new DOMParser().parseFromString(answer.text, "text/html"));
  }
  if (turn === asked && (!answer?.response.ok || document.querySelector("[data-busy]"))) {
    delay = Math.min(delay * 1.2, document.hidden ? 60_000 : 5_000);
    timer = window.setTimeout(poll, delay);
  }
  return status !== undefined && status < 500;
}

/** @param {Element} part Whether someone has opened something in it, or is typing there. */
function isInUse(part) {
  const isOpen = part.querySelector(":scope details[open]:not([data-fold]) :is(form, textarea, pre, a), dialog[open]");
  const typing = part.querySelector("form:focus-within :is(textarea, input:not([type=hidden]))");
  const reply = /** @type {HTMLTextAreaElement | null} */ (part.querySelector(".reply textarea"));
  return Boolean(isOpen || typing || reply?.value);
}

/** @param {Document} fresh */
function show(fresh) {
  for (const list of document.querySelectorAll("[data-live-list]")) {
    for (const item of [...list.children]) {
      const isGone = !fresh.getElementById(item.id);
      // One that holds a file or words of the reader's stays, and says that it is no longer needed.
      if (isGone && !(list.id === "items" && (item.querySelector("[data-unsent]") || isInUse(item)))) item.remove();
      item.classList.toggle("gone", isGone);
    }
    /** @type {Element | undefined} */
    let above;
    for (const item of fresh.getElementById(list.id)?.children ?? []) {
      const own = document.getElementById(item.id) ?? document.importNode(item, true);
      if (!own.isConnected) list.insertBefore(own, above ? above.nextSibling : list.firstChild);
      above = own;
    }
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    const html = fresh.getElementById(part.id)?.innerHTML;
    if (html === undefined || html === served.get(part.id)) continue;
    if (html.trim() && isInUse(part)) continue;
    served.set(part.id, html);
    part.innerHTML = html;
  }
  document.dispatchEvent(new Event("refreshed"));
}

if (document.querySelector("[data-busy]")) refresh();
