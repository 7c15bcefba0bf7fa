// Takes the files that someone picks or drops for a document, and shows each one's way to the server.

import { refresh } from "./live.js";
import { Full, Refused, send } from "./upload.js";

const THUMB_PIXELS = 96;

/** @type {Map<string, string>} Thumbnails by file id. They are made here, since the link serves no bytes back. */
const thumbnails = new Map();
/** Reading is one queue and sending another, so that a file is read before permission to read it lapses. */
let reading = Promise.resolve();
let sending = Promise.resolve();
let unfinished = 0;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function find(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * The server's problems are in English. On a page in another language they are worded by their code.
 * @param {string} code
 * @param {string} english
 * @returns {string}
 */
export function inOurWords(code, english) {
  const words = find(document, "#sending");
  return document.documentElement.lang === "en" ? english : (words.getAttribute(`data-${code}`) ?? words.dataset.other ?? english);
}

/**
 * @param {HTMLElement} section
 * @param {File} file
 */
function add(section, file) {
  const template = /** @type {HTMLTemplateElement} */ (find(document, "#sending"));
  const words = template.dataset;
  const row = /** @type {HTMLElement} */ (find(template.content, "li").cloneNode(true));
  const settings = /** @type {HTMLElement} */ (section.closest("[data-files]")).dataset;
  const progress = /** @type {HTMLProgressElement} */ (find(row, "progress"));
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const replaces = section.dataset.replacing;
  const shown = section.querySelector("[data-shown]")?.getAttribute("data-shown")?.split(" ");

  const say = (/** @type {string | undefined} */ text, failed = false, canRetry = false) => {
    const line = find(row, "[data-words]");
    if (line.textContent !== text) line.textContent = text ?? "";
    line.classList.toggle("error", failed);
    progress.hidden = failed;
    find(row, "[data-retry]").hidden = !canRetry;
    find(row, "[data-dismiss]").hidden = !failed;
  };

  const upload = async (/** @type {Blob} */ bytes, /** @type {string | undefined} */ thumbnail) => {
    try {
      const id = await send({
        endpoint: settings.files ?? "",
        document: section.dataset.document ?? "",
        name: file.name,
        bytes,
        key,
        shown,
        replaces,
        onProgress(share) {
          say(words.sending);
          progress.value = share;
        },
        onDropped: () => say(words.retrying),
      });
      if (thumbnail) thumbnails.set(id, thumbnail);
      if (replaces) section.dispatchEvent(new CustomEvent("replaced", { bubbles: true, detail: replaces }));
      await refresh();
      row.remove();
    } catch (error) {
      if (error instanceof Refused) say(inOurWords(String(error.cause), error.message), true);
      else say(error instanceof Full ? words.full : words.failed, true, true);
    }
    unfinished--;
  };

  const read = async () => {
    try {
      // A file from a cloud drive on Android fails to upload unless it is read into memory first.
      const bytes = new Blob([await file.arrayBuffer()]);
      const thumbnail = await draw(bytes);
      paint(find(row, ".thumb"), thumbnail);
      const queue = () => {
        unfinished++;
        say(words.waiting);
        sending = sending.then(() => upload(bytes, thumbnail));
      };
      find(row, "[data-retry]").onclick = queue;
      queue();
    } catch {
      say(words.unreadable, true);
    }
  };

  find(row, ".name").textContent = file.name;
  find(row, "[data-dismiss]").onclick = () => row.remove();
  find(section, "[data-sending]").append(row);
  if (file.size > Number(settings.maxMegabytes) * 2 ** 20) return say(words.fileTooLarge, true);
  say(words.waiting);
  reading = reading.then(read);
}

/**
 * @param {Blob} bytes
 * @returns {Promise<string | undefined>} Nothing, for a file that this browser cannot draw.
 */
async function draw(bytes) {
  const picture = await createImageBitmap(bytes, { resizeWidth: THUMB_PIXELS, resizeQuality: "medium" }).catch(() => null);
  if (!picture) return undefined;
  const canvas = Object.assign(document.createElement("canvas"), { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  return canvas.toDataURL();
}

/**
 * @param {HTMLElement | null} thumb
 * @param {string | undefined} picture
 */
function paint(thumb, picture) {
  if (!thumb || !picture) return;
  thumb.textContent = "";
  thumb.style.backgroundImage = `url(${picture})`;
}

for (const section of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-document]"))) {
  const take = (/** @type {FileList | null | undefined} */ files) => {
    for (const file of files ?? []) add(section, file);
    delete section.dataset.replacing;
  };
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (section.querySelectorAll("[data-picker]"))) {
    input.onchange = () => {
      take(input.files);
      input.value = "";
    };
    input.oncancel = () => take(null);
  }
  section.ondragover = (event) => {
    event.preventDefault();
    section.classList.add("dropping");
  };
  section.ondragleave = () => section.classList.remove("dropping");
  section.ondrop = (event) => {
    event.preventDefault();
    section.classList.remove("dropping");
    take(event.dataTransfer?.files);
  };
}

document.addEventListener("refreshed", () => {
  for (const [id, picture] of thumbnails) paint(document.querySelector(`[data-file="${id}"] .thumb`), picture);
});

addEventListener("beforeunload", (event) => {
  if (unfinished > 0) event.preventDefault();
});
