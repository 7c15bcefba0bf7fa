// A form that leaves the page is sent once, however often it is pressed.

/** After this long the sending was most likely stopped. */
const GIVEN_UP_AFTER = 10_000;

let sentAt = -Infinity;

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || (event.submitter?.getAttribute("formmethod") ?? form.getAttribute("method")) !== "post") return;
  if (performance.now() - sentAt < GIVEN_UP_AFTER) event.preventDefault();
  else sentAt = performance.now();
});

// A page that Back brings out of the browser's memory shows the state from before.
addEventListener("pageshow", (event) => event.persisted && location.reload());
