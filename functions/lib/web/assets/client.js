// The client's page. Its forms work without this; with it they do not interrupt an upload.

import { find, make } from "./dom.js";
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

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (underWay.has(form)) return;
  underWay.add(form);
  const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  const place = form.closest("[data-live]") ?? form;
  const problem = await act({ ...fields, action: /** @type {HTMLButtonElement} */ (find(form, "button")).value });
  report(place, problem);
  if (!problem) {
    forget(keyOf(form));
    form.closest("details")?.removeAttribute("open");
  }
  await refresh();
  underWay.delete(form);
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

document.addEventListener("received", (event) => report(find(/** @type {Element} */ (event.target), "[data-live]"), undefined));

for (const form of document.forms) restore(form);

// Mail scanners load the page too, so it counts as opened only when it is touched.
const touched = new AbortController();
for (const type of ["pointerdown", "keydown", "wheel"]) {
  const note = () => {
    touched.abort();
    act({ action: "visit" });
  };
  addEventListener(type, note, { signal: touched.signal, passive: true });
}
