// Sends one file: announce it, PUT it to storage, say that it is complete. Every step is safe to repeat.

import { PATIENCE, Refused, post } from "./network.js";

/** @import { Picked } from "./outbox.js" */
/** @typedef {{url: string, headers: Record<string, string>}} Ticket */

/**
 * One attempt.
 * @param {string} endpoint
 * @param {Picked} file It gains its id.
 * @param {number} attempt Each has more patience than the last, since a slow line looks like a dead one.
 * @param {(share: number) => void} onProgress
 * @returns {Promise<void>}
 */
export async function send(endpoint, file, attempt, onProgress) {
  const patience = PATIENCE * Math.min(attempt, 8);
  const headers = { "Content-Type": "application/json", "Idempotency-Key": file.key };
  const complete = () => post(`${endpoint}/${file.id}/complete`, { headers, body: "{}" }, patience);
  // The bytes may have arrived last time, with only the answer lost.
  if (file.id && (await complete().then(Boolean, () => false))) return;

  const bytes = new Blob(file.bytes ? [file.bytes] : []);
  const documentId = file.document.startsWith("unsorted") ? undefined : file.document;
  const body = JSON.stringify({ document_id: documentId, name: file.name, size: bytes.size, shown: file.shown, replaces: file.replaces });
  const { id, upload } = /** @type {{id: string, upload: Ticket}} */ (await post(endpoint, { headers, body }, patience));
  file.id = id;
  await put(upload, bytes, patience, onProgress);
  await complete();
}

/**
 * XMLHttpRequest, because fetch reports no upload progress.
 * @param {Ticket} ticket
 * @param {Blob} bytes
 * @param {number} patience Between one sign of progress and the next.
 * @param {(share: number) => void} onProgress
 * @returns {Promise<void>}
 */
function put(ticket, bytes, patience, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let watchdog = 0;
    const watch = () => {
      clearTimeout(watchdog);
      watchdog = window.setTimeout(() => request.abort(), patience);
    };
    request.open("PUT", ticket.url);
    for (const [name, value] of Object.entries(ticket.headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => {
      watch();
      onProgress(event.loaded / bytes.size);
    };
    request.onloadend = () => {
      clearTimeout(watchdog);
      // 412: an earlier attempt got through, and only its answer was lost.
      if (request.status === 200 || request.status === 412) resolve();
      else reject(request.status === 507 ? new Refused(507, "") : new Error(`storage answered ${request.status}`));
    };
    watch();
    request.send(bytes);
  });
}
