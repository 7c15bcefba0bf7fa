// Stores a file that the firm supplies: an attachment, a form to sign, or its logo.

import { find, make } from "./dom.js";
import { keep } from "./keep.js";
import { call } from "./network.js";

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

/**
 * @param {string} endpoint
 * @param {File} file
 * @returns {Promise<{id: string, name: string}>}
 */
async function upload(endpoint, file) {
  if (file.size > 3 * 2 ** 20) throw new Error("Choose a file of at most 3 MB.");
  const body = JSON.stringify({ name: file.name, content_base64: await base64(file) });
  const sent = await call(endpoint, { method: "POST", body }, 120_000).catch(() => null);
  if (!sent) throw new Error("Check your connection, then choose it again.");
  if (sent.response.status === 401) throw new Error("Your session has ended. Reload the page to sign in: what you typed is kept.");
  const answer = JSON.parse(sent.text);
  if (!sent.response.ok) throw new Error(answer.errors?.[0].message ?? answer.detail);
  return answer;
}

for (const place of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-attachments]"))) {
  const form = /** @type {HTMLFormElement} */ (place.closest("form"));
  const chooser = /** @type {HTMLInputElement} */ (find(place, "[type=file]"));
  const problem = find(place, "[role=alert]");
  let underWay = 0;
  /** @type {HTMLElement | null | undefined} The button that was pressed meanwhile. */
  let pressed;

  // The form waits for its files.
  form.addEventListener("submit", (event) => {
    if (underWay === 0) return;
    event.preventDefault();
    pressed = event.submitter;
    place.scrollIntoView({ block: "nearest" });
  });

  chooser.onchange = async () => {
    const [file] = chooser.files ?? [];
    const progress = make("p", { className: "quiet", role: "status" }, `Attaching “${file.name}”…`);
    problem.textContent = "";
    problem.before(progress);
    underWay++;
    try {
      const { id, name } = await upload(place.dataset.attachments ?? "", file);
      const tick = make("input", { type: "checkbox", name: "attachment", value: id, defaultChecked: true });
      if (!("forms" in place.dataset)) find(place, "[data-grows]").append(make("label", { className: "check" }, tick, name));
      else if (name.endsWith(".pdf")) form.dispatchEvent(new CustomEvent("form-attached", { detail: { id, name } }));
      else throw new Error("Only a PDF can be signed.");
      // The logo's form holds nothing else, and so goes at once.
      if (place === form) pressed = null;
      else keep(form);
    } catch (error) {
      pressed = undefined;
      problem.textContent = `“${file.name}” was not attached. ${error instanceof Error ? error.message : "It could not be read."}`;
      problem.scrollIntoView({ block: "nearest" });
    }
    progress.remove();
    chooser.value = "";
    if (--underWay === 0 && pressed !== undefined) form.requestSubmit(pressed);
  };
}
