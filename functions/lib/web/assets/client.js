// The client's page. Its forms work without this; with it they do not interrupt an upload.

import { find, make } from "./dom.js";
import "./folds.js";
import { forget, keyOf, restore } from "./keep.js";
import { refresh } from "./live.js";
import { Refused, post } from "./network.js";
import "./picker.js";

/** How long the page's buttons rest once it has changed under a finger. */
const SETTLING = 600;

/** @type {Set<HTMLFormElement>} */
const underWay = new Set();

/**
 * Each action is safe to repeat, so one whose answer may have been lost is sent again.
 * @param {Record<string, string>} fields
 * @param {number} attempts
 * @returns {Promise<string | undefined>} What went wrong, if anything did.
 */
async function act(fields, attempts = 2) {
  try {
    await post(location.pathname, { body: new URLSearchParams(fields) });
    return undefined;
  } catch (error) {
    if (error instanceof Refused) return error.message;
    return attempts > 1 ? act(fields, attempts - 1) : find(document, "#sending").dataset.offline;
  }
}

/**
 * Outside the parts that a refresh replaces, since the form that failed may be gone after it.
 * @param {Element} place
 * @param {string | undefined} problem
 */
function report(place, problem) {
  place.parentElement?.querySelector(":scope > .error")?.remove();
  if (problem) place.after(make("p", { className: "error", role: "alert" }, problem));
}

/**
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
function fieldsOf(form) {
  const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  return { ...fields, action: /** @type {HTMLButtonElement} */ (find(form, "button")).value };
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (underWay.has(form)) return;
  underWay.add(form);
  const place = form.closest("[data-live]") ?? form;
  const fields = fieldsOf(form);
  const typed = (/** @type {Record<string, string>} */ all) => JSON.stringify({ ...all, seen: undefined });
  const isAsSent = () => typed(fieldsOf(form)) === typed(fields);
  const problem = await act(fields);
  report(place, problem);
  if (!problem && isAsSent()) {
    forget(keyOf(form));
    if (form.dataset.form === "link_message") form.reset();
    form.closest("details:not([data-fold])")?.removeAttribute("open");
    if (form.dataset.form === "link_sort") history.replaceState(null, "", location.pathname);
    // A refresh leaves alone a form that is being typed in.
    if (form.dataset.form === "link_sign") /** @type {HTMLElement} */ (document.activeElement).blur();
  }
  await refresh();
  underWay.delete(form);
  // An answer that was changed again meanwhile.
  if (form.matches(".answer") && form.isConnected && !isAsSent()) form.requestSubmit();
  document.body.classList.add("settling");
  setTimeout(() => document.body.classList.remove("settling"), SETTLING);
});

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target);
  const section = /** @type {HTMLElement} */ (button.closest("[data-document]"));
  if ("add" in button.dataset) {
    delete section.dataset.replacing;
    find(section, '[data-picker="files"]').click();
  }
  if (!button.dataset.replace) return;
  section.dataset.replacing = button.closest("[data-file]")?.getAttribute("data-file") ?? "";
  find(section, `[data-picker="${button.dataset.replace}"]`).click();
});

document.addEventListener("received", (event) => {
  const section = /** @type {Element} */ (event.target);
  for (const error of section.querySelectorAll(".body > .error")) error.remove();
});

// An answer is saved as it is given, and one that could not be, when the line is back.
document.addEventListener("change", (event) => /** @type {HTMLFormElement | null} */ (/** @type {Element} */ (event.target).closest("form.answer"))?.requestSubmit());
addEventListener("online", () => {
  for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll(".item:has(.error) form.answer"))) form.requestSubmit();
});

for (const form of document.forms) if (restore(form) && form.matches(".answer")) form.requestSubmit();

// Mail scanners load the page too, so it counts as opened only when it is touched.
const touched = new AbortController();
for (const type of ["pointerdown", "keydown", "wheel"]) {
  const note = () => {
    touched.abort();
    act({ action: "visit" });
  };
  addEventListener(type, note, { signal: touched.signal, passive: true });
}
