// Adds, moves and removes the people and items of a request or a template.

import { find } from "./dom.js";

const rows = find(document, "[data-rows]");
const people = find(document, "[data-people]");
const form = /** @type {HTMLFormElement} */ (rows.closest("form"));

/**
 * @param {ParentNode} parent
 * @param {string} name
 */
const field = (parent, name) => /** @type {HTMLInputElement} */ (find(parent, `[name=${name}]`));

/** @param {EventTarget | null} inside */
const rowOf = (inside) => /** @type {HTMLElement} */ (/** @type {Element} */ (inside).closest("li"));

/** @param {Element} row */
const isBlank = (row) => ["document_title", "document_description", "document_covers", "item_form"].every((name) => !field(row, name).value);

/** @param {string} kind */
function fresh(kind) {
  const template = /** @type {HTMLTemplateElement} */ (find(document, `#new-${kind}`));
  return /** @type {HTMLElement} */ (document.importNode(template.content, true).firstElementChild);
}

/**
 * @param {string} kind
 * @param {Element | null} above
 * @returns {HTMLInputElement} The new row's title.
 */
function addRow(kind, above) {
  const row = fresh(kind);
  if (kind === "question") field(row, "item_key").value = `q${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  rows.insertBefore(row, above?.nextSibling ?? null);
  offer();
  field(row, "document_title").focus();
  return field(row, "document_title");
}

/** So that a new row comes straight after what is typed, and not below the empty rows that the form starts with. */
function dropEmptyRows() {
  while (rows.lastElementChild?.matches('[data-kind="document"]') && isBlank(rows.lastElementChild)) rows.lastElementChild.remove();
}

/** @returns {string[]} What each person is called, from the recipient on. */
function names() {
  return [...form.querySelectorAll("[data-first], [data-person]")].map((person, position) => {
    const role = position === 0 ? field(form, "role") : field(person, "person_role");
    const name = /** @type {HTMLInputElement | null} */ (person.querySelector(".who input"));
    return name?.value.trim() || role.value.trim() || `Person ${position + 1}`;
  });
}

/** @returns {{row: Element, value: string, words: string}[]} Each answer that can be picked. */
function conditions() {
  const everyone = names();
  return [...rows.querySelectorAll('[data-kind="question"]')].flatMap((row) => {
    const kind = field(row, "item_kind").value;
    const choices = field(row, "item_choices").value.split("\n").map((line) => line.trim());
    const answers = kind === "yes_no" ? ["yes", "no"] : kind === "choice" ? choices.filter(Boolean) : [];
    const owner = everyone.length > 1 && everyone[Number.parseInt(field(row, "item_person").value)];
    const words = (/** @type {string} */ answer) => `Only if “${field(row, "document_title").value}” is ${answer}${owner ? ` for ${owner}` : ""}`;
    return answers.map((answer) => ({ row, value: `${field(row, "item_key").value}\t${answer}`, words: words(answer) }));
  });
}

/**
 * What is chosen stays on offer whatever has become of it, so that no edit drops a condition unseen.
 * @param {HTMLSelectElement} select
 * @param {number} fixed How many options at the top stay as they are.
 * @param {{value: string, words: string}[]} options
 */
function setOptions(select, fixed, options) {
  const chosen = select.value;
  const isOffered = select.selectedIndex < fixed || options.some(({ value }) => value === chosen);
  const all = isOffered ? options : [...options, { value: chosen, words: `Only after the answer “${chosen.split("\t")[1]}”` }];
  const shown = [...select.options].slice(fixed).map((option) => ({ value: option.value, words: option.text }));
  if (JSON.stringify(shown) === JSON.stringify(all)) return;
  select.length = fixed;
  select.append(...all.map(({ value, words }) => new Option(words, value)));
  select.value = chosen;
}

/** Brings each row's choice of people and conditions up to date. */
function offer() {
  const everyone = names().map((words, position) => ({ value: String(position), words }));
  const answers = conditions();
  for (const row of rows.children) {
    const [person, condition] = /** @type {NodeListOf<HTMLSelectElement>} */ (row.querySelectorAll("[name=item_person], [name=item_only_if]"));
    setOptions(person, 2, everyone);
    setOptions(condition, 1, answers.filter((it) => it.row !== row).map(({ value, words }) => ({ value, words })));
    const summary = find(row, "summary");
    summary.dataset.empty ??= summary.textContent ?? "";
    const terms = [condition.value && condition.selectedOptions[0].text, field(row, "document_covers").value, field(row, "document_description").value];
    summary.textContent = terms.filter(Boolean).join(" · ") || summary.dataset.empty;
  }
  find(form, '[data-adds="person"]').hidden = everyone.length >= Number(find(document, "#new-person").dataset.most);
}

/** @param {Element} person Their own items go with them, and those after them move up. */
function removePerson(person) {
  const position = [...people.children].indexOf(person) + 1;
  const owners = [...rows.children].map((row) => field(row, "item_person"));
  const own = owners.filter((owner) => owner.value === String(position));
  if (own.length > 0 && !confirm(`Remove ${names()[position]}, with what only they are asked for (${own.length})?`)) return;
  for (const owner of own) rowOf(owner).remove();
  for (const owner of owners) if (Number(owner.value) > position) owner.value = String(Number(owner.value) - 1);
  person.remove();
}

form.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  const { adds, does } = button?.dataset ?? {};
  if (!button || !(adds || does)) return;
  const person = button.closest("[data-person]");
  if (adds === "person") find(people.appendChild(fresh("person")), "input:not([type=hidden])").focus();
  else if (adds) {
    if (adds !== "document") dropEmptyRows();
    addRow(adds, rows.lastElementChild);
  } else if (person) removePerson(person);
  else if (does === "remove") rowOf(button).remove();
  else {
    const row = rowOf(button);
    if (does === "up" && row.previousElementSibling) row.after(row.previousElementSibling);
    if (does === "down" && row.nextElementSibling) row.before(row.nextElementSibling);
    button.scrollIntoView({ block: "nearest" });
  }
  if (rows.children.length === 0) addRow("document", null);
  offer();
});

form.addEventListener("form-attached", (event) => {
  const { id, name } = /** @type {CustomEvent<{id: string, name: string}>} */ (event).detail;
  dropEmptyRows();
  const title = addRow("document", rows.lastElementChild);
  title.value = name.replace(/\.pdf$/, "");
  field(rowOf(title), "item_form").value = id;
  /** @type {HTMLAnchorElement} */ (find(rowOf(title), ".when-form a")).href += id;
});

form.addEventListener("input", offer);

rows.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  event.preventDefault();
  const next = rowOf(event.target).nextElementSibling;
  (next ? field(next, "document_title") : addRow("document", rowOf(event.target))).focus();
};

rows.onpaste = (event) => {
  const pasted = event.clipboardData?.getData("text").split(/\r?\n/) ?? [];
  const lines = pasted.map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, "").trim()).filter(Boolean);
  if (lines.length < 2 || !(event.target instanceof HTMLInputElement) || event.target.name !== "document_title") return;
  event.preventDefault();
  const kind = rowOf(event.target).dataset.kind ?? "document";
  let title = event.target;
  for (const line of lines) {
    if (title.value) title = addRow(kind, rowOf(title));
    title.value = line;
  }
  title.dispatchEvent(new Event("input", { bubbles: true }));
};

offer();
