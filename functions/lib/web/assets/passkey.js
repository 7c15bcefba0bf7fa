// The pages that make a passkey or ask for one. The browser's own prompt opens at once, and the form then goes by itself.

import { find } from "./dom.js";
import "./once.js";

const outcome = find(document, "[data-outcome]");
const form = /** @type {HTMLFormElement | null} */ (document.querySelector("[data-create], [data-get]"));

/** @param {string} text In base64url. */
const bytes = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));

/** @param {ArrayBuffer | null} buffer */
const text = (buffer) => buffer && btoa(String.fromCharCode(...new Uint8Array(buffer))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/**
 * The browser's own `parseRequestOptionsFromJSON` is missing from phones that are two years old.
 * @param {string} json
 */
function optionsFrom(json) {
  const options = JSON.parse(json);
  options.challenge = bytes(options.challenge);
  for (const named of [options.user ?? [], options.allowCredentials ?? [], options.excludeCredentials ?? []].flat()) named.id = bytes(named.id);
  return options;
}

/** @param {HTMLFormElement} form */
async function ceremony({ dataset }) {
  const publicKey = optionsFrom(dataset.create ?? dataset.get ?? "");
  const asked = dataset.create ? navigator.credentials.create({ publicKey }) : navigator.credentials.get({ publicKey });
  const { id, type, response } = /** @type {PublicKeyCredential} */ (await asked);
  const parts = ["clientDataJSON", "attestationObject", "authenticatorData", "signature", "userHandle"].filter((part) => part in response);
  return { id, rawId: id, type, response: Object.fromEntries(parts.map((part) => [part, text(Reflect.get(response, part))])) };
}

/**
 * @param {string} words
 * @param {string} tone
 */
const say = (words, tone = "warn") => Object.assign(outcome, { textContent: words, className: `banner ${tone}`, hidden: false });

let isAsking = false;

/** @param {HTMLFormElement} form */
async function ask(form) {
  if (isAsking) return;
  if (!("PublicKeyCredential" in window)) return void say("This browser cannot use passkeys. Open this page in another.");
  isAsking = true;
  try {
    find(form, "[name=credential]").setAttribute("value", JSON.stringify(await ceremony(form)));
  } catch (error) {
    isAsking = false;
    const isThere = /** @type {Error} */ (error).name === "InvalidStateError";
    return void say(isThere ? "That device already has your passkey. Choose another, or go back." : "No passkey was used, so nothing was done. Try again, or go back.");
  }
  // This stays in view when the answer is a download.
  say(form.getAttribute("action")?.includes("/export") ? "Confirmed. Your download is on its way." : "Confirmed.", "good");
  for (const done of [form, ...document.querySelectorAll("details, .hint")]) done.toggleAttribute("hidden", true);
  form.submit();
}

// A reload, or Back from the next page, then shows the page before this one and sends nothing again.
history.replaceState(null, "", find(document, "[data-back]").getAttribute("href"));

if (form) {
  form.onsubmit = (event) => {
    event.preventDefault();
    void ask(form);
  };
  if (!("waits" in form.dataset)) void ask(form);
}
