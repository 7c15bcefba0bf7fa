// Turns, moves and marks the pages under review. They go to the server with the verdict, as they are on the screen.

import { find } from "./dom.js";
import { recall, remember } from "./keep.js";

const desk = document.querySelector(".desk");
const refusing = /** @type {HTMLDetailsElement | null} */ (document.querySelector("[data-refusing]"));

const ALL = "[data-page], [data-unpaged]:has(:checked)";
/** Where their work is kept over a reload. It names the pages as they came, so it is never laid over others. */
const kept = ["pages", desk?.getAttribute("data-reviewing"), ...state(ALL)].join(" ");

/**
 * @param {string} selector
 * @returns {string[]} Each as `file.number.turns.fate`.
 */
function state(selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector))].map((page) => {
    const fate = page.querySelector("[data-fate]:checked")?.getAttribute("data-fate") ?? "kept";
    return [page.dataset.page ?? page.dataset.unpaged, page.dataset.turns ?? 0, fate].join(".");
  });
}

for (const entry of /** @type {string[]} */ (recall(kept) ?? [])) {
  const [file, number, turns, fate] = entry.split(".");
  const page = /** @type {HTMLElement} */ (find(document, `[data-page="${file}.${number}"], [data-unpaged="${file}.${number}"]`));
  if (page.dataset.page) page.parentElement?.append(page);
  page.dataset.turns = turns;
  for (const box of page.querySelectorAll("input")) box.checked = box.dataset.fate === fate;
  desk?.classList.add("arranged");
}

/** @returns {HTMLElement} The one that fills the middle of the viewer. */
function pageInView() {
  const { top, bottom } = find(document, ".sheets").getBoundingClientRect();
  const pages = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-page]"))];
  return pages.filter((page) => page.getBoundingClientRect().top < (top + bottom) / 2).pop() ?? pages[0];
}

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest("[data-turn], [data-move]"));
  if (!button) return;
  const page = /** @type {HTMLElement | null} */ (button.closest("[data-page]")) ?? pageInView();
  const { move } = button.dataset;
  if (!move) page.dataset.turns = String((Number(page.dataset.turns) + 1) % 4);
  // Its neighbour moves, so that the button keeps the focus.
  if (move === "up" && page.previousElementSibling) page.after(page.previousElementSibling);
  if (move === "down" && page.nextElementSibling) page.before(page.nextElementSibling);
  if (move) button.scrollIntoView({ block: "nearest" });
  desk?.classList.add("arranged");
  remember(kept, state(ALL));
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.dataset.fate) return;
  const page = /** @type {HTMLElement} */ (target.closest("[data-page], [data-unpaged]"));
  for (const other of page.querySelectorAll("input")) other.checked &&= other === target;
  remember(kept, state(ALL));
  if (target.dataset.fate === "left_out") desk?.classList.add("arranged");
  if (!refusing) return;
  const marked = /** @type {HTMLElement | undefined} */ (document.querySelector('[data-fate="refused"]:checked')?.closest("[data-page], [data-unpaged]"));
  refusing.open = Boolean(marked);
  const reason = /** @type {HTMLTextAreaElement} */ (find(refusing, "textarea"));
  // The suggestion follows what is marked, unless they have written their own.
  if (marked && reason.value === reason.defaultValue) reason.value = reason.defaultValue = marked.dataset.reason ?? "";
});

for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("[data-with-pages]"))) {
  form.addEventListener("formdata", ({ formData }) => formData.set("pages", state(form.dataset.withPages ? "[data-page]" : ALL).join(" ")));
}
