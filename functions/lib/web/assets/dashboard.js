// Small comforts for the dashboard.

import "./attach.js";
import "./picker.js";

for (const frame of /** @type {NodeListOf<HTMLIFrameElement>} */ (document.querySelectorAll("iframe[data-fit]"))) {
  const fit = () => {
    const height = frame.contentDocument?.body?.offsetHeight;
    if (height) frame.style.height = `${height}px`;
  };
  frame.addEventListener("load", fit);
  addEventListener("resize", fit);
  fit();
}

// On a phone, the sections are one row that scrolls.
const current = /** @type {HTMLElement | null} */ (document.querySelector(".side [aria-current]"));
current?.parentElement?.scrollTo(current.offsetLeft - innerWidth / 2, 0);

const zone = /** @type {HTMLInputElement | null} */ (document.querySelector("[data-guess-zone] #time_zone"));
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

// Opening a folded form puts the cursor in it.
document.addEventListener(
  "toggle",
  (event) => {
    const details = /** @type {HTMLDetailsElement} */ (event.target);
    const field = /** @type {HTMLElement | null} */ (details.querySelector("form :is(textarea, input:not([type=hidden]))"));
    if (details.open) field?.focus();
  },
  true,
);

// A double click must not write to the client twice.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.submitter?.getAttribute("formmethod") === "dialog") return;
  if (form.dataset.submitted) event.preventDefault();
  form.dataset.submitted = "yes";
  setTimeout(() => delete form.dataset.submitted, 2000);
});

/** @type {HTMLElement | null} */ (document.querySelector("[aria-invalid]"))?.focus();

for (const text of document.querySelectorAll("[data-copy]")) {
  const copy = Object.assign(document.createElement("button"), { type: "button", className: "link copy", textContent: "Copy" });
  copy.onclick = () => navigator.clipboard.writeText(text.textContent ?? "").then(() => (copy.textContent = "Copied"));
  if (navigator.clipboard) text.after(copy);
}

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").trim().toLowerCase();

for (const list of document.querySelectorAll("[data-ticks]")) {
  const ticks = [.../** @type {NodeListOf<HTMLInputElement>} */ (list.querySelectorAll("[type=checkbox][name]"))];
  list.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.name) return;
    for (const tick of ticks) {
      const row = /** @type {HTMLElement} */ (tick.parentElement);
      if (target.type === "search") row.hidden = !folded(row.textContent ?? "").includes(folded(target.value));
      else if (!row.hidden) tick.checked = target.checked;
    }
    const all = /** @type {HTMLInputElement} */ (list.querySelector("[data-all]"));
    all.checked = ticks.every((tick) => tick.checked || tick.parentElement?.hidden);
  });
}
