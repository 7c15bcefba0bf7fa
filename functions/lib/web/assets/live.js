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

/** @param {Document} fresh */
function show(fresh) {
  const documentsOf = (/** @type {Document} */ page) => [...page.querySelectorAll("[data-document]")].map((it) => it.getAttribute("data-document"));
  const wanted = documentsOf(fresh);
  // A document has been added or removed. A reload must not interrupt a file or a form.
  if (String(wanted) !== String(documentsOf(document)) && !document.querySelector("[data-unsent], details[open] form")) return location.reload();
  for (const section of document.querySelectorAll("[data-document]")) {
    section.classList.toggle("gone", !wanted.includes(section.getAttribute("data-document")));
  }
  for (const list of document.querySelectorAll("[data-live-list]")) {
    const items = [...(fresh.getElementById(list.id)?.children ?? [])];
    for (const item of [...list.children]) if (!fresh.getElementById(item.id)) item.remove();
    items.forEach((item, position) => {
      if (!document.getElementById(item.id)) list.insertBefore(item.cloneNode(true), list.children[position] ?? null);
    });
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    const html = fresh.getElementById(part.id)?.innerHTML;
    if (html === undefined || html === served.get(part.id)) continue;
    if (html.trim() && part.querySelector("details[open] :is(form, textarea, pre)")) continue;
    served.set(part.id, html);
    part.innerHTML = html;
  }
  document.dispatchEvent(new Event("refreshed"));
}

if (document.querySelector("[data-busy]")) refresh();
