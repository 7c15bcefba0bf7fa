// Sends one file: announce it, PUT it to storage, say that it is complete. Every step is safe to repeat.

const ATTEMPTS = 6;

/** The server said no, and trying again would not change that. */
export class Refused extends Error {}

/** Storage has no room. */
export class Full extends Error {}

/**
 * @typedef {object} Upload
 * @property {string} endpoint
 * @property {string} document
 * @property {string} name
 * @property {Blob} bytes
 * @property {string} key Makes every attempt the same file to the server.
 * @property {string[]} [shown] The refusals and notes that the page showed when the file was picked.
 * @property {string} [replaces] The file that this one is a retake of.
 * @property {(share: number) => void} onProgress
 * @property {() => void} onDropped
 */

/**
 * @param {Upload} upload
 * @returns {Promise<string>} The file's id, once it is received.
 */
export async function send(upload) {
  for (let attempt = 1; ; attempt++) {
    try {
      const announcement = { document_id: upload.document, name: upload.name, size: upload.bytes.size, shown: upload.shown, replaces: upload.replaces };
      const { id, upload: ticket } = await post(upload.endpoint, announcement, upload.key);
      await put(ticket, upload);
      await post(`${upload.endpoint}/${id}/complete`, {}, upload.key);
      return id;
    } catch (error) {
      if (error instanceof Refused || error instanceof Full || attempt === ATTEMPTS) throw error;
      upload.onDropped();
      await pause(attempt);
    }
  }
}

/**
 * @param {string} url
 * @param {object} body
 * @param {string} key
 * @returns {Promise<{id: string, upload: {url: string, headers: Record<string, string>}}>}
 */
async function post(url, body, key) {
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (response.ok) return answer;
  if (response.status === 507) throw new Full();
  const mayPass = response.status >= 500 || response.status === 429 || answer.code === "upload-incomplete";
  throw mayPass ? new Error(answer.detail) : new Refused(answer.detail, { cause: answer.code });
}

/**
 * XMLHttpRequest, because fetch reports no upload progress.
 * @param {{url: string, headers: Record<string, string>}} ticket
 * @param {Upload} upload
 * @returns {Promise<void>}
 */
function put(ticket, { bytes, onProgress }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    // A phone that has lost its signal reports no error, it only stops.
    let watchdog = 0;
    const watch = () => {
      clearTimeout(watchdog);
      watchdog = window.setTimeout(() => request.abort(), 60_000);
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
      else reject(request.status === 507 ? new Full() : new Error(`storage answered ${request.status}`));
    };
    watch();
    request.send(bytes);
  });
}

/**
 * Waits longer each time, and for as long as the device knows that it is offline.
 * @param {number} attempt
 * @returns {Promise<unknown>}
 */
function pause(attempt) {
  return new Promise((resolve) => {
    addEventListener("online", resolve, { once: true });
    if (navigator.onLine) setTimeout(resolve, 500 * 2 ** attempt);
  });
}
