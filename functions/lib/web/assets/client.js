// The client's page. Its forms work without this; with it they do not interrupt an upload.

import { refresh } from "./live.js";
import { find, inOurWords } from "./picker.js";

/** @type {Set<string>} Files whose advice the client has waved away. The tab's history keeps them over a reload. */
const kept = new Set(history.state);

/**
 * @param {Record<string, string>} fields
 * @returns {Promise<string | undefined>} What went wrong, if anything did.
 */
async function act(fields) {
  try {
    const response = await fetch(location.pathname, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });
    if (response.type === "opaqueredirect") return undefined;
    const problem = await response.json();
    if (fields.action === "remove" && problem.code === "file-reviewed") return find(document, "#sending").dataset.stays;
    return inOurWords(problem.code, problem.errors?.[0].message ?? problem.detail);
  } catch {
    return find(document, "#sending").dataset.failed;
  }
}

/**
 * Outside the parts that a refresh replaces, since the form that failed may be gone after it.
 * @param {Element | null} place
 * @param {string | undefined} problem
 */
function report(place, problem) {
  place?.parentElement?.querySelector(":scope > .error")?.remove();
  if (problem) place?.after(Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: problem }));
}

function hideKeptAdvice() {
  for (const id of kept) document.querySelector(`[data-file="${id}"] [data-advice]`)?.remove();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  const place = form.closest("[data-live]") ?? form;
  const problem = await act({ ...fields, action: /** @type {HTMLButtonElement} */ (find(form, "button")).value });
  report(place, problem);
  if (!problem) form.closest("details")?.removeAttribute("open");
  await refresh();
});

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target);
  const file = /** @type {HTMLElement | null} */ (button.closest("[data-file]"))?.dataset.file;
  const section = /** @type {HTMLElement} */ (button.closest("[data-document]"));
  if (file && "keep" in button.dataset) {
    kept.add(file);
    history.replaceState([...kept], "");
    hideKeptAdvice();
  } else if (file && button.dataset.replace) {
    section.dataset.replacing = file;
    find(section, `[data-picker="${button.dataset.replace}"]`).click();
  }
});

// The old file goes only once the new one is safe.
document.addEventListener("replaced", async (event) => {
  const problem = await act({ action: "remove", file: /** @type {CustomEvent<string>} */ (event).detail });
  report(find(/** @type {HTMLElement} */ (event.target), "[data-live]"), problem);
  await refresh();
});

document.addEventListener("refreshed", hideKeptAdvice);
hideKeptAdvice();

// Mail scanners load the page too, so it counts as opened only when it is touched.
const touched = new AbortController();
for (const type of ["pointerdown", "keydown", "wheel"]) {
  const note = () => {
    touched.abort();
    act({ action: "visit" });
  };
  addEventListener(type, note, { signal: touched.signal, passive: true });
}
