// A document's files are a strip of pages. The one that is pressed shows its details and buttons below.

import { find } from "./dom.js";

document.addEventListener("click", (event) => {
  const pressed = /** @type {Element} */ (event.target).closest("[data-shows]");
  const item = pressed?.closest("[data-document]");
  if (!pressed || !item) return;
  const id = pressed.getAttribute("data-shows");
  const panel = find(item, `[data-file="${id}"]`);
  if (!panel.hidden) return /** @type {HTMLDialogElement | null} */ (panel.querySelector("dialog.pages"))?.showModal();
  for (const tile of item.querySelectorAll(".strip [data-shows]")) tile.ariaPressed = String(tile.getAttribute("data-shows") === id);
  for (const file of item.querySelectorAll("[data-file]")) file.toggleAttribute("hidden", file !== panel);
  for (const flags of item.querySelectorAll("[data-beside]")) flags.toggleAttribute("hidden", flags.getAttribute("data-beside") === id);
  find(item, '.strip [aria-pressed="true"]').focus();
});

/** Of a long strip, the file that is shown may lie beyond the edge. */
function scrollToShown() {
  for (const tile of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('.strip [aria-pressed="true"]'))) {
    const strip = /** @type {HTMLElement} */ (tile.parentElement);
    strip.scrollLeft ||= tile.getBoundingClientRect().right - strip.getBoundingClientRect().right + tile.offsetWidth;
  }
}

document.addEventListener("refreshed", scrollToShown);
scrollToShown();
