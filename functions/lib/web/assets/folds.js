// Unfolds the next thing to do, and folds away what is done once the client has moved on.

/** @type {Element | null} The item that was last worked on. It stays as it is, since another page may follow. */
let current = null;
let hasMovedOn = false;
/** @type {WeakMap<Element, string | undefined>} */
const stages = new WeakMap();

/** @param {Event} event */
function workOn({ target }) {
  const item = /** @type {Element} */ (target).closest(".item");
  hasMovedOn ||= item !== current;
  current = item;
}

function follow() {
  for (const fold of /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("[data-fold]"))) {
    const stage = /** @type {HTMLElement | null} */ (fold.querySelector("[data-stage]"))?.dataset.stage;
    const isNew = stage !== stages.get(fold);
    stages.set(fold, stage);
    if (isNew && (stage === "next" || stage === "trouble")) fold.open = true;
    const isBusy = fold.querySelector("[data-unsent], [data-busy], .error, details[open], :focus");
    if (hasMovedOn && stage === "done" && fold.closest("[data-folds]") && fold.parentElement !== current && !isBusy) fold.open = false;
  }
  hasMovedOn = false;
}

for (const type of ["click", "change", "drop"]) document.addEventListener(type, workOn);
document.addEventListener("refreshed", follow);
follow();
