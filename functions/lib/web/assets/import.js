// Shows what importing a file of clients would do, takes the member's corrections, and imports it when asked.

import { find, make } from "./dom.js";

/** @typedef {{email: string, name: string | null, reference: string | null, language: string | null, time_zone: string | null}} Client */
/** @typedef {{sheet: number, row: number, effect: string, known: Client | null}} Row */
/** @typedef {{number: number, name: string, hidden: boolean, read: boolean, columns: {heading: string, example: string, role: string}[]}} Sheet */
/** @typedef {{clients: Client[], rows: Row[], sheets: Sheet[], problems: {sheet: number, row: number, message: string}[], digest: string}} Found */

const ROLES = {
  unused: "Not used",
  email: "Email address",
  other_email: "Spare address",
  name: "Name",
  first_name: "First name",
  last_name: "Last name",
  company: "Company",
  reference: "Your reference",
  language: "Language",
  time_zone: "Time zone",
};
const FIELDS = /** @type {const} */ (["name", "email", "reference", "language", "time_zone"]);
const EFFECTS = { new: "new", changed: "changed", unchanged: "unchanged", likely_double: "in doubt" };

const section = find(document, "[data-import]");
const chooser = /** @type {HTMLInputElement} */ (find(section, "input"));
const preview = find(document, "[data-preview]");
const save = /** @type {HTMLButtonElement} */ (find(document, "[data-save]"));

let file = new Blob();
/** The sheets and columns that the member has chosen. */
let corrections = new URLSearchParams();
/** @type {Map<string, string>} `skip`, `add` or `update`, by sheet and row. */
const choices = new Map();
/** @type {Found | undefined} */
let found;
let latest = 0;

/**
 * @param {string[][]} more
 * @returns {Promise<Found | undefined>}
 */
async function send(more) {
  const query = new URLSearchParams([...corrections, ...more]);
  const response = await fetch(`${section.dataset.import}/v1/clients/import?${query}`, { method: "POST", body: file }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  let problem = answer?.errors?.[0].message ?? answer?.detail ?? "That did not go through. Check your connection, then try again.";
  if (response?.status === 401) problem = "Your session has ended, so nothing was imported. Sign in again in another tab, then carry on here.";
  if (answer?.code === "stale") await look();
  find(section, ".error").textContent = response?.ok ? "" : problem;
  if (!response?.ok) section.scrollIntoView();
  return response?.ok ? answer : undefined;
}

async function look() {
  const turn = ++latest;
  save.disabled = true;
  const answer = await send([]);
  if (turn !== latest || !answer) return;
  found = answer;
  preview.hidden = false;
  const focused = document.activeElement?.id;
  const isOpen = Boolean(preview.querySelector("details[open]")) || answer.clients.every((client) => !client.name);
  find(preview, "[data-sheets]").replaceChildren(...answer.sheets.map((sheet) => sheetCard(sheet, answer.sheets, isOpen)));
  if (focused) document.getElementById(focused)?.focus();

  const where = (/** @type {{sheet: number, row: number}} */ { sheet, row }) =>
    answer.sheets.length > 1 ? `${answer.sheets.find(({ number }) => number === sheet)?.name}, row ${row}` : `Row ${row}`;
  const problems = find(preview, "[data-problems]");
  problems.replaceChildren(...answer.problems.map((problem) => make("li", {}, `${where(problem)}: ${problem.message}`)));
  problems.hidden = answer.problems.length === 0;

  for (const list of /** @type {NodeListOf<HTMLElement>} */ (preview.querySelectorAll("[data-effect]"))) {
    const lines = answer.rows.flatMap((row, position) => (row.effect === list.dataset.effect ? [line(row, answer.clients[position])] : []));
    find(list, "ul").replaceChildren(...lines);
    list.hidden = lines.length === 0;
  }
  const counts = Object.entries(EFFECTS).map(([effect, words]) => [answer.rows.filter((row) => row.effect === effect).length, words]);
  find(preview, "[data-summary]").textContent = counts.filter(([count]) => count).map((count) => count.join(" ")).join(" · ");
  save.disabled = false;
  total();
}

function total() {
  const isDone = (/** @type {Row} */ { sheet, row, effect }) =>
    (choices.get(`${sheet}:${row}`) ?? (["new", "changed"].includes(effect) ? "" : "skip")) !== "skip";
  const count = found?.rows.filter(isDone).length;
  save.textContent = `Import ${count} client${count === 1 ? "" : "s"}`;
  save.hidden = !count;
}

/**
 * @param {Sheet} sheet
 * @param {Sheet[]} all
 * @param {boolean} isOpen
 * @returns {HTMLElement}
 */
function sheetCard(sheet, all, isOpen) {
  const card = make("div", { className: "card" });
  if (all.length > 1 || !sheet.read) {
    const isLast = sheet.read && all.filter(({ read }) => read).length === 1;
    const tick = make("input", { type: "checkbox", id: `sheet-${sheet.number}`, checked: sheet.read, disabled: isLast });
    tick.onchange = () => {
      sheet.read = tick.checked;
      corrections.delete("sheet");
      for (const { number, read } of all) if (read) corrections.append("sheet", String(number));
      look();
    };
    card.append(make("label", { className: "check" }, tick, `Read the ${sheet.hidden ? "hidden " : ""}sheet “${sheet.name}”`));
  }
  const columns = sheet.columns.flatMap(({ heading, example, role }, position) => {
    const select = dropdown(ROLES, role);
    select.id = `column-${sheet.number}-${position}`;
    select.onchange = () => {
      corrections.append("column", `${sheet.number}:${position + 1}:${select.value}`);
      look();
    };
    const label = make("label", { htmlFor: select.id }, heading || `Column ${position + 1}`, make("span", { className: "hint" }, example));
    return example ? [make("div", { className: "tool wide" }, label, select)] : [];
  });
  const summary = make("summary", {}, "Correct the columns");
  if (sheet.read) card.append(make("details", { open: isOpen }, summary, make("div", { className: "stack tight" }, ...columns)));
  return card;
}

/**
 * @param {Row} row
 * @param {Client} client
 * @returns {HTMLElement}
 */
function line({ sheet, row, effect, known }, client) {
  const describe = (/** @type {Client} */ who) => FIELDS.map((field) => who[field]).filter(Boolean).join(" · ");
  const lead = make("span", { className: "lead" }, describe(client));
  if (!known) return make("li", {}, lead);
  const isDouble = effect === "likely_double";
  lead.append(make("span", { className: "quiet small" }, `${isDouble ? "You have" : "Was"}: ${describe(known)}`));
  if (known.email !== client.email) {
    lead.append(make("span", { className: "small" }, "Updating them ends their old links, and mails any open request to the new address."));
  }
  const place = `${sheet}:${row}`;
  /** @type {Record<string, string>} */
  const options = isDouble ? { skip: "Leave out", update: "The same: update them", add: "Someone else: add them" } : { update: "Update", skip: "Leave as they are" };
  const select = dropdown(options, choices.get(place));
  select.ariaLabel = `What to do with ${client.name ?? client.email}`;
  select.onchange = () => {
    choices.set(place, select.value);
    total();
  };
  return make("li", {}, lead, make("span", {}, select));
}

/**
 * @param {Record<string, string>} options
 * @param {string | undefined} chosen
 * @returns {HTMLSelectElement}
 */
function dropdown(options, chosen) {
  return make("select", {}, ...Object.entries(options).map(([value, words]) => new Option(words, value, false, value === chosen)));
}

chooser.onchange = async () => {
  const [picked] = chooser.files ?? [];
  // A copy, so that what is imported is what was previewed even if the file is saved again.
  file = new Blob([await picked.arrayBuffer()]);
  chooser.value = "";
  corrections = new URLSearchParams();
  choices.clear();
  preview.hidden = true;
  await look();
};

save.onclick = async () => {
  save.disabled = true;
  const chosen = [...choices].map(([place, choice]) => [choice, place]);
  if (!(await send([["save", "true"], ["digest", found?.digest ?? ""], ...chosen]))) return void (save.disabled = false);
  choices.clear();
  location.assign(`${section.dataset.import}/bulk`);
};

addEventListener("beforeunload", (event) => {
  if (choices.size > 0) event.preventDefault();
});
