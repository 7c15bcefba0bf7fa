// Takes the files that someone picks or drops for a document, and those that an earlier visit left unsent.

import { find, make } from "./dom.js";
import { store, stored } from "./outbox.js";
import { Row, rows } from "./queue.js";

const THUMB_PIXELS = 96;

const sender = find(document, "main").dataset.member ?? "";
const sections = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-document]"));
/** @type {Map<string, string>} By file id. They stand in until the server has made its own. */
const thumbnails = new Map();
/** Reading is a queue of its own, so that a file is read before permission to read it lapses. */
let reading = sections.length > 0 ? resume() : Promise.resolve();

async function resume() {
  for (const file of await stored()) {
    const section = [...sections].find((other) => other.dataset.document === file.document);
    if (!section || file.sender !== sender) continue;
    const row = new Row(section, file);
    if (file.bytes) {
      row.isStored = true;
      file.id ??= receivedAs(section, file);
      draw(row, file.bytes);
      row.enqueue();
    } else row.say(file.problem, "failed");
  }
}

/**
 * @param {HTMLElement} section
 * @param {File} picked
 */
function add(section, picked) {
  const row = new Row(section, {
    key: crypto.getRandomValues(new Uint32Array(4)).join("-"),
    at: Date.now() + rows.size,
    sender,
    document: section.dataset.document ?? "",
    name: picked.name,
    shown: section.querySelector("[data-shown]")?.getAttribute("data-shown")?.split(" "),
    replaces: section.dataset.replacing,
  });
  const megabytes = section.closest("[data-files]")?.getAttribute("data-max-megabytes");
  if (picked.size > Number(megabytes) * 2 ** 20) row.fail(row.words.tooLarge);
  else reading = reading.then(() => read(row, picked));
}

/**
 * @param {Row} row
 * @param {File} picked
 */
async function read(row, picked) {
  const { file, section } = row;
  // A file from a cloud drive on Android fails to upload unless it is read into memory first.
  const bytes = await picked.arrayBuffer().catch(() => undefined);
  if (!bytes) return row.fail(row.words.unreadable);
  // Browsers hash only over HTTPS and on loopback.
  const hash = await crypto.subtle?.digest("SHA-256", bytes);
  const sha256 = hash && [...new Uint8Array(hash)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const twin = sha256 && [...rows].find((other) => other.section === section && other.file.bytes && other.file.sha256 === sha256 && other.file.name === file.name);
  if (twin) {
    row.remove();
    return twin.enqueue();
  }
  if (receivedAs(section, { name: file.name, sha256 })) return row.say(row.words.same, "needless");
  Object.assign(file, { bytes, sha256 });
  row.isStored = Boolean(await store(file));
  row.enqueue();
  await draw(row, bytes);
}

/**
 * @param {HTMLElement} section
 * @param {{name: string, sha256?: string}} file
 * @returns {string | undefined} The id of this very file, if the page lists it.
 */
function receivedAs(section, { name, sha256 }) {
  const same = /** @type {NodeListOf<HTMLElement>} */ (section.querySelectorAll(`[data-sha256="${sha256}"]`));
  return [...same].find((row) => find(row, ".name").textContent === name)?.dataset.file;
}

/**
 * @param {Row} row
 * @param {ArrayBuffer} bytes
 */
async function draw(row, bytes) {
  const picture = await createImageBitmap(new Blob([bytes]), { resizeWidth: THUMB_PIXELS, resizeQuality: "medium" }).catch(() => null);
  if (!picture) return;
  const canvas = make("canvas", { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  find(row.element, ".thumb").style.backgroundImage = `url(${canvas.toDataURL()})`;
}

/**
 * Items come and go while the page is open, so the page listens in their place.
 * @param {string} type
 * @param {(section: HTMLElement, event: Event) => void} handle
 */
function onDocuments(type, handle) {
  const listen = (/** @type {Event} */ event) => {
    const section = event.target instanceof Element && event.target.closest("[data-document]:has([data-picker])");
    if (section instanceof HTMLElement) handle(section, event);
  };
  document.addEventListener(type, listen, true);
}

/**
 * @param {HTMLElement} section
 * @param {FileList | null | undefined} files
 */
function take(section, files) {
  for (const file of files ?? []) add(section, file);
  delete section.dataset.replacing;
}

onDocuments("change", (section, { target }) => {
  if (!(target instanceof HTMLInputElement) || !target.dataset.picker) return;
  take(section, target.files);
  target.value = "";
});
// On a slow line, a file can be picked before this script has arrived.
for (const picker of document.querySelectorAll("[data-picker]")) picker.dispatchEvent(new Event("change"));
onDocuments("cancel", (section) => take(section, null));
onDocuments("dragleave", (section) => section.classList.remove("dropping"));
onDocuments("dragover", (section, event) => {
  event.preventDefault();
  section.classList.add("dropping");
});
onDocuments("drop", (section, event) => {
  event.preventDefault();
  section.classList.remove("dropping");
  take(section, /** @type {DragEvent} */ (event).dataTransfer?.files);
});

document.addEventListener("received", (event) => {
  const { file, element } = /** @type {CustomEvent<Row>} */ (event).detail;
  const picture = find(element, ".thumb").style.backgroundImage;
  if (picture) thumbnails.set(file.id ?? "", picture);
});

document.addEventListener("refreshed", () => {
  for (const [id, picture] of thumbnails) {
    const thumb = /** @type {HTMLElement | null} */ (document.querySelector(`[data-file="${id}"] .thumb`));
    thumb?.replaceChildren();
    thumb?.style.setProperty("background-image", picture);
  }
});
