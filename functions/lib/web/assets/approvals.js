// The list of approvals: offers push messages, and keeps a tap from landing on a card that has just moved.

import { find } from "./dom.js";

const list = find(document, "#open");
let order = "";

document.addEventListener("refreshed", () => {
  const now = [...list.children].map((card) => card.id).join();
  if (order && order !== now) {
    list.inert = true;
    setTimeout(() => (list.inert = false), 1000);
  }
  order = now;
});

const offer = find(document, "[data-push-key]");
const { pushKey, root } = offer.dataset;
offer.hidden = !("PushManager" in window && "serviceWorker" in navigator);

offer.onclick = async () => {
  try {
    await navigator.serviceWorker.register(`${root}/push-worker.js`);
    const { pushManager } = await navigator.serviceWorker.ready;
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: pushKey });
    const saved = await fetch(`${root}/v1/devices`, { method: "POST", body: JSON.stringify(subscription) });
    offer.textContent = saved.ok ? "This device will be notified" : "That did not work. Try again";
  } catch {
    offer.textContent = "Allow notifications in your browser, then try again";
  }
};
