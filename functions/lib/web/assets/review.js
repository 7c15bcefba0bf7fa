// The review queue's keys, zoom and rotation.

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3];
const sheets = /** @type {HTMLElement | null} */ (document.querySelector(".sheets"));
let zoom = ZOOMS.indexOf(1);
let turns = 0;

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  if (!sheets || !button) return;
  zoom = Math.min(Math.max(zoom + Number(button.dataset.zoom ?? 0), 0), ZOOMS.length - 1);
  turns += Number("turn" in button.dataset);
  sheets.style.setProperty("--zoom", String(ZOOMS[zoom]));
  sheets.style.setProperty("--turn", `${turns * 90}deg`);
  sheets.classList.toggle("sideways", turns % 2 === 1);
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
