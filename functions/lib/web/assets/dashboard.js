// Small comforts for the dashboard.

import "./forms.js";
import "./once.js";
import "./attach.js";
import "./live.js";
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

// Opening a folded form puts the cursor in it. A suggested text is selected, so that typing replaces it.
document.addEventListener(
  "toggle",
  (event) => {
    const details = /** @type {HTMLDetailsElement} */ (event.target);
    const field = /** @type {HTMLElement | null} */ (details.querySelector("form :is(textarea, input:not([type=hidden]))"));
    if (!details.open || details.matches(".menu") || field === document.activeElement) return;
    field?.focus();
    if (field instanceof HTMLTextAreaElement && field.value === field.defaultValue && !details.querySelector(".error")) field.select();
  },
  true,
);

/** @type {HTMLElement | null} */ (document.querySelector("[aria-invalid]"))?.focus();

for (const text of document.querySelectorAll("[data-copy]")) {
  const copy = Object.assign(document.createElement("button"), { type: "button", className: "link copy", textContent: "Copy" });
  copy.onclick = () => navigator.clipboard.writeText(text.textContent ?? "").then(() => (copy.textContent = "Copied"));
  if (navigator.clipboard) text.after(copy);
}

// One tick box sets all the others that its list shows.
for (const list of document.querySelectorAll("[data-ticks]:has([data-all])")) {
  const all = /** @type {HTMLInputElement} */ (list.querySelector("[data-all]"));
  const ticks = [.../** @type {NodeListOf<HTMLInputElement>} */ (list.querySelectorAll("label > [type=checkbox][name]"))];
  const follow = () => (all.checked = ticks.length > 0 && ticks.every((tick) => tick.checked));
  list.addEventListener("input", ({ target }) => {
    if (target === all) for (const tick of ticks) tick.checked = all.checked;
    follow();
  });
  follow();

  const elsewhere = list.querySelectorAll("[data-elsewhere] :checked").length;
  const note = list.querySelector("[data-ticked-elsewhere]");
  note?.append(`${elsewhere} more ticked, not shown here.`);
  note?.parentElement?.toggleAttribute("hidden", elsewhere === 0);
}
