// Suggests the firm's clients while a name or an address is typed.

import { find } from "./dom.js";

const section = find(document, "[data-clients]");
const [name, email] = ["#name", "#email"].map((id) => /** @type {HTMLInputElement} */ (find(section, id)));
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

for (const field of [name, email]) {
  field.setAttribute("list", list.id);
  field.oninput = () => {
    const chosen = known.get(field.value);
    if (chosen) [name.value, email.value] = [chosen.name ?? "", chosen.email];
    else if (field.value.length > 1) suggest(field);
  };
}
