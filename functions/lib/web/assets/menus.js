// Menus, and the dialogs that buttons open.

import { find } from "./dom.js";

const MARGIN = 8;

/** @param {Element} element Whatever hides it is opened, and a dialog that it lies in is shown. */
export function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
  const panel = element.closest("[data-file][hidden]");
  if (panel) find(document, `.strip [data-shows="${panel.getAttribute("data-file")}"]`).click();
  panel?.removeAttribute("hidden");
  const dialog = element.closest("dialog");
  if (!dialog || document.querySelector("dialog[open]")) return;
  dialog.showModal();
  // A suggested text is selected, so that typing replaces it.
  const field = document.activeElement;
  if (field instanceof HTMLTextAreaElement && field.value === field.defaultValue && !dialog.querySelector(".error")) field.select();
}

/** @param {Element | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu === except) continue;
    if (menu.contains(document.activeElement)) find(menu, "summary").focus();
    menu.removeAttribute("open");
  }
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const button = target.closest("button");
  if (button?.matches("[data-opens]")) return reveal(/** @type {Element} */ (button.nextElementSibling));
  if (button?.matches("[data-closes]")) return target.closest("dialog")?.close();
  if (button?.dataset.presses) {
    closeMenus(null);
    return document.getElementById(button.dataset.presses)?.click();
  }
  closeMenus(target.closest(".menu"));
});

document.addEventListener("close", () => closeMenus(null), true);

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (!menu || menu.querySelector("dialog[open]")) return;
  if (event.key === "Escape") return closeMenus(null);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const entries = [.../** @type {NodeListOf<HTMLElement>} */ (menu.querySelectorAll(":scope > div > :is(a, button), :scope > div > form > button"))];
  const at = entries.findIndex((entry) => entry === document.activeElement);
  entries.at((at < 0 ? Math.min(step, 0) : at + step) % entries.length)?.focus();
});

document.addEventListener("focusin", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && !menu.contains(/** @type {Node} */ (event.target))) menu.removeAttribute("open");
});

// A menu opens where there is room for it.
document.addEventListener(
  "toggle",
  (event) => {
    const menu = /** @type {HTMLDetailsElement} */ (event.target);
    if (!menu.matches(".menu[open]")) return;
    const panel = find(menu, ":scope > div");
    panel.style.cssText = "";
    const { left, bottom, height } = panel.getBoundingClientRect();
    if (left < MARGIN) panel.style.right = `${left - MARGIN}px`;
    if (bottom > innerHeight && menu.getBoundingClientRect().top > height + MARGIN) Object.assign(panel.style, { top: "auto", bottom: "100%" });
  },
  true,
);

const reopened = document.querySelector("dialog[data-reopen]");
if (reopened) reveal(reopened);
