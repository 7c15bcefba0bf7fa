// Files that have been picked and not yet received, kept on the device so that they outlast the page.
// Where the browser has no room or allows no storage, they last as long as the page does.

const KEPT_FOR = 7 * 24 * 3_600_000;

/**
 * @typedef {object} Picked
 * @property {string} key Makes every attempt the same file to the server.
 * @property {number} at
 * @property {string} sender A member's id, or nothing for the client.
 * @property {string} document Its id, or "unsorted" and whose heap it is for.
 * @property {string} name
 * @property {ArrayBuffer} [bytes] Not a Blob, which Safari cannot store in a private tab.
 * @property {string} [sha256]
 * @property {string[]} [shown] The refusals and notes that the page showed when it was picked.
 * @property {string} [replaces] The file that it is a retake of.
 * @property {string} [id] The server's, once it is announced.
 * @property {string} [problem] Why it can never be sent.
 */

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @template Result
 * @param {(store: IDBObjectStore) => IDBRequest<Result>} use
 * @returns {Promise<Result | undefined>}
 */
async function inStore(use) {
  try {
    if (!database) {
      const opening = indexedDB.open("sheaf");
      opening.onupgradeneeded = () => opening.result.createObjectStore("outbox", { keyPath: "key" });
      database = outcome(opening);
    }
    return await outcome(use((await database).transaction("outbox", "readwrite").objectStore("outbox")));
  } catch {
    return undefined;
  }
}

/** @param {Picked} file */
export const store = (file) => inStore((outbox) => outbox.put(file));

/**
 * @param {Picked} file
 * @returns {Promise<boolean>} Whether another tab has sent it, or been told not to.
 */
export const isTaken = async (file) => (await inStore((outbox) => outbox.count(file.key))) === 0;

/** @param {Picked} file */
export const forget = (file) => inStore((outbox) => outbox.delete(file.key));

/** @returns {Promise<Picked[]>} In the order that they were picked. */
export async function stored() {
  /** @type {Picked[]} */
  const all = (await inStore((outbox) => outbox.getAll())) ?? [];
  const isStale = (/** @type {Picked} */ file) => Date.now() - file.at > KEPT_FOR;
  all.filter(isStale).forEach(forget);
  return all.filter((file) => !isStale(file)).sort((one, other) => one.at - other.at);
}
