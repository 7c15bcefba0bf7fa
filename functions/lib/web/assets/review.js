// The review queue's keys and zoom.

import "./pages.js";

const ZOOMS = [0.32, 0.49, 0.75, 1, 1.5, 2, 3];
const sheets = /** @type {HTMLElement | null} */ (document.querySelector(".sheets"));
let zoom = ZOOMS.indexOf(1);

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  if (!sheets || !button) return;
  zoom = Math.min(Math.max(zoom + Number(button.dataset.zoom ?? 0), 0), ZOOMS.length - 1);
  sheets.style.setProperty("--zoom", String(ZOOMS[zoom]));
});

document.addEventListener("keydown", (event) => {
  // A held key must not accept files that nobody has seen.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLTextAreaElement) {
    if (event.key === "Escape") event.target.closest("details")?.removeAttribute("open");
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    return event.target.form?.querySelector("button")?.click();
  }
  const key = event.key === "=" ? "+" : event.key.toLowerCase();
  // With pages marked, the key that accepts takes the rest, once there is a reason for those.
  const isMarked = document.querySelector('[data-fate="refused"]:checked');
  if (isMarked && (key === "a" || key === "m")) {
    event.preventDefault();
    document.querySelector("[data-refusing]")?.setAttribute("open", "");
    return /** @type {HTMLElement} */ (document.querySelector("[data-refusing] button")).click();
  }
  const control = [...document.querySelectorAll("[data-key]")].find((other) => other.getAttribute("data-key") === key);
  if (control instanceof HTMLElement) {
    event.preventDefault();
    control.click();
    // At once, since the next key may come before the fold's own event does.
    const reason = control.closest("details")?.querySelector("textarea");
    reason?.focus();
    if (reason?.value === reason?.defaultValue) reason?.select();
  }
});

document.documentElement.dataset.keys = "ready";
