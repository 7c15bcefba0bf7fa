// Adds and removes rows in a list of documents.

import { find } from "./dom.js";

const rows = find(document, "[data-rows]");

/**
 * @param {Element} above
 * @returns {HTMLInputElement} The new row's title.
 */
function addRow(above) {
  const row = /** @type {HTMLElement} */ (above.cloneNode(true));
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (row.querySelectorAll("input, textarea, select"))) {
    field.value = field.tagName === "SELECT" ? "required" : "";
  }
  for (const error of row.querySelectorAll(".error")) error.remove();
  find(row, "details").removeAttribute("open");
  above.after(row);
  const title = /** @type {HTMLInputElement} */ (find(row, "input"));
  title.focus();
  return title;
}

/**
 * @param {EventTarget | null} inside
 * @returns {Element}
 */
function rowOf(inside) {
  return /** @type {Element} */ (/** @type {Element} */ (inside).closest("li"));
}

find(document, "[data-add-row]").onclick = () => addRow(find(rows, "li:last-child"));

rows.onclick = (event) => {
  if (!(/** @type {HTMLElement} */ (event.target).matches("[data-remove-row]"))) return;
  if (rows.children.length === 1) addRow(rowOf(event.target));
  rowOf(event.target).remove();
};

rows.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  event.preventDefault();
  const next = rowOf(event.target).nextElementSibling;
  (next ? find(next, "input") : addRow(rowOf(event.target))).focus();
};

rows.onpaste = (event) => {
  const pasted = event.clipboardData?.getData("text").split(/\r?\n/) ?? [];
  const lines = pasted.map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, "").trim()).filter(Boolean);
  if (lines.length < 2 || !(event.target instanceof HTMLInputElement) || event.target.name !== "document_title") return;
  event.preventDefault();
  let title = event.target;
  for (const line of lines) {
    if (title.value) title = addRow(rowOf(title));
    title.value = line;
  }
  title.dispatchEvent(new Event("input", { bubbles: true }));
};
