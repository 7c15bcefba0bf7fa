// What every form of the firm's does: it goes once, and what was typed outlasts a reload, Back, an error and an ended session.

import { find, make } from "./dom.js";
import { forget, forgetAll, here, keep, keyOf, recall, remember, restore } from "./keep.js";
import { reveal } from "./menus.js";

const main = find(document, "main");

/** @type {{key: string, address: string, name: string} | null} The form that the last page sent. */
const sent = recall("sent");
forget("sent");

// A page that answers a form takes an address that can be fetched, so that a reload sends nothing again.
const isAnswer = "answer" in main.dataset;
const address = main.dataset.address ?? (isAnswer ? sent?.address : undefined);
if (address) history.replaceState(null, "", address);

// The server redirects once it has done what a form asked, and otherwise only to have someone sign in.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const isDone = main.dataset.answer === "done" || (arrival?.redirectCount > 0 && (sent?.name.startsWith("sign_in") || !("undone" in main.dataset)));
if (sent && isDone) forget(sent.key);

for (const form of document.forms) {
  // The server has filled in the form that it answers, which may have moved to another address.
  if (isAnswer && (!sent || keyOf(form, undefined, sent.address) === sent.key)) {
    if (!sent) continue;
    forget(sent.key);
    keep(form);
  } else if (restore(form)) {
    const clear = make("button", { type: "button", className: "link" }, "Clear it");
    clear.onclick = (event) => {
      event.stopPropagation();
      forget(keyOf(form));
      location.reload();
    };
    form.prepend(make("p", { className: "banner info spread", role: "status" }, "This is what you were typing. It is not saved yet.", clear));
    if (form.closest("dialog")) reveal(form);
  }
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || !form.dataset.form || event.submitter?.getAttribute("formmethod") === "dialog") return;
  form.querySelector("[data-offline]")?.remove();
  if (!navigator.onLine) {
    event.preventDefault();
    const notice = make("p", { className: "banner bad", role: "alert" }, "That was not done, because you are offline. Nothing that you typed is lost.");
    notice.dataset.offline = "";
    form.append(notice);
    return notice.scrollIntoView({ block: "nearest" });
  }
  if (form.dataset.form === "sign_out") forgetAll();
  else remember("sent", { key: keyOf(form, form.dataset.ends), address: here(), name: form.dataset.form });
});

// Going back out of a dialog is a change of mind, so it does not open again by itself.
document.addEventListener(
  "close",
  (event) => {
    const form = /** @type {Element} */ (event.target).querySelector("form");
    if (form) forget(keyOf(form));
  },
  true,
);

// Enter presses a form's first button, which in a list would act on all of it.
document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.key === "Enter" && field instanceof HTMLInputElement && field.type === "checkbox") event.preventDefault();
});
