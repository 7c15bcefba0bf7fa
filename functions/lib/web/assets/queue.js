// Sends picked files one at a time, for as long as it takes, and shows each one's way to the server.

import { find } from "./dom.js";
import { refresh } from "./live.js";
import { Refused, post } from "./network.js";
import { forget, isTaken, store } from "./outbox.js";
import { send } from "./upload.js";

/** @import { Picked } from "./outbox.js" */

/** Refusals of the file itself. After any other, it may yet go. */
const FINAL = [413, 415, 422];

/** @type {Set<Row>} All that are on the page. */
export const rows = new Set();
/** @type {Row[]} */
const queue = [];
let isRunning = false;
let wake = () => {};

export class Row {
  attempts = 0;
  isReceived = false;
  isStored = false;

  /**
   * @param {HTMLElement} section
   * @param {Picked} file
   */
  constructor(section, file) {
    const template = /** @type {HTMLTemplateElement} */ (find(document, "#sending"));
    this.words = template.dataset;
    this.file = file;
    this.section = section;
    this.element = /** @type {HTMLElement} */ (find(template.content, "li").cloneNode(true));
    find(this.element, ".name").textContent = file.name;
    find(this.element, "[data-retry]").onclick = () => this.enqueue();
    find(this.element, "[data-dismiss]").onclick = () => this.remove();
    find(section, "[data-sending]").append(this.element);
    section.querySelector("[data-fold]")?.setAttribute("open", "");
    rows.add(this);
    this.say(this.words.waiting, "moving");
  }

  /**
   * @param {string | undefined} text
   * @param {"moving" | "stalled" | "held" | "failed" | "needless"} state
   */
  say(text, state) {
    const line = find(this.element, "[data-words]");
    if (line.textContent !== text) line.textContent = text ?? "";
    const isWaiting = state === "moving" || state === "stalled";
    const canRetry = state === "stalled" || state === "held";
    line.classList.toggle("error", state === "held" || state === "failed");
    if (state === "needless") delete this.element.dataset.unsent;
    else this.element.dataset.unsent = isWaiting ? "waiting" : "failed";
    find(this.element, "progress").hidden = state !== "moving";
    find(this.element, "[data-choices]").hidden = state === "moving";
    find(this.element, "[data-retry]").hidden = !canRetry;
    find(this.element, "[data-dismiss]").textContent = (canRetry && !this.isReceived ? this.words.cancel : this.words.dismiss) ?? "";
  }

  enqueue() {
    if (!queue.includes(this)) queue.push(this);
    this.say(this.words.waiting, "moving");
    wake();
    run();
  }

  /** @param {string | undefined} problem It stays on the page, over a reload too, until it is dismissed. */
  fail(problem) {
    this.file.problem = problem;
    delete this.file.bytes;
    store(this.file);
    this.say(problem, "failed");
  }

  remove() {
    if (queue.includes(this)) queue.splice(queue.indexOf(this), 1);
    rows.delete(this);
    this.element.remove();
    forget(this.file);
  }

  /** @returns {Promise<boolean>} Whether the server was reached. */
  async attempt() {
    const endpoint = this.section.closest("[data-files]")?.getAttribute("data-files") ?? "";
    const progress = /** @type {HTMLProgressElement} */ (find(this.element, "progress"));
    if (this.isStored && (await isTaken(this.file))) {
      this.remove();
      return refresh();
    }
    try {
      await send(endpoint, this.file, ++this.attempts, (share) => {
        this.say(this.words.sending, "moving");
        progress.value = share;
      });
      this.isReceived = true;
      // The old file goes only once the new one is safe.
      const old = this.file.replaces;
      if (old) await post(location.pathname, { body: new URLSearchParams({ action: "remove", file: old }) });
      this.section.dispatchEvent(new CustomEvent("received", { bubbles: true, detail: this }));
      // Without the fresh page, the file would vanish from the list for now.
      if (!(await refresh())) return false;
      this.remove();
    } catch (error) {
      if (!(error instanceof Refused)) return false;
      if (this.isReceived) {
        forget(this.file);
        this.say(error.message, "needless");
        find(this.element, ".name").textContent = document.querySelector(`[data-file="${this.file.replaces}"] .name`)?.textContent ?? "";
      } else if (FINAL.includes(error.status)) this.fail(error.message);
      else this.say(error.message || this.words.full, "held");
      await refresh();
    }
    return true;
  }
}

async function run() {
  if (isRunning) return;
  isRunning = true;
  for (let failures = 0, row; (row = queue.shift()); ) {
    if (await row.attempt()) {
      failures = 0;
      continue;
    }
    failures++;
    // To the back, so that one file that cannot get through holds up no other.
    if (rows.has(row) && !queue.includes(row)) queue.push(row);
    const isStalled = failures > 2 || !navigator.onLine;
    for (const waiting of isStalled ? queue : [row]) {
      const { words, isReceived, file } = waiting;
      if (isReceived) waiting.say(file.replaces ? words.replacing : words.retrying, "moving");
      else waiting.say(isStalled ? words.stalled : words.retrying, isStalled ? "stalled" : "moving");
    }
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, Math.min(250 * 2 ** failures, 10_000));
    });
  }
  isRunning = false;
}

addEventListener("online", () => wake());
document.addEventListener("visibilitychange", () => wake());

addEventListener("beforeunload", (event) => {
  if (document.querySelector('[data-unsent="waiting"]')) event.preventDefault();
});
