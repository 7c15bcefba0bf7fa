// Suggests the firm's clients while a name or an address is typed.

import { find } from "./dom.js";

const section = find(document, "[data-clients]");
const list = section.appendChild(Object.assign(document.createElement("datalist"), { id: "known-clients" }));
/** @type {Map<string, {name: string | null, email: string}>} By the text of each suggestion. */
let known = new Map();

/** @param {HTMLInputElement} field */
async function suggest(field) {
  const search = field.value;
  const response = await fetch(`${section.dataset.clients}?${new URLSearchParams({ search })}`).catch(() => null);
  /** @type {{name: string | null, email: string}[]} */
  const clients = response?.ok ? (await response.json()).items : [];
  if (field.value !== search) return;
  known = new Map(clients.slice(0, 8).map((client) => [`${client.name ?? ""} <${client.email}>`.trim(), client]));
  list.replaceChildren(...[...known.keys()].map((text) => new Option(text)));
}

section.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLInputElement && target.closest(".who")) target.setAttribute("list", list.id);
});

section.addEventListener("input", ({ target: field }) => {
  if (!(field instanceof HTMLInputElement)) return;
  const [name, email] = field.closest(".who")?.querySelectorAll("input") ?? [];
  const chosen = known.get(field.value);
  if (name && chosen) [name.value, email.value] = [chosen.name ?? "", chosen.email];
  else if (name && field.value.length > 1) suggest(field);
});
