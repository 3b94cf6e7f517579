// Requests to the server. The key is asked for when it is first refused.

import { byId } from "./dom.js";

const MAX_FILE_BYTES = 20_000_000;
let asking = null;

export class Refusal extends Error {
  // `status` is 0 if the server was not reached.
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// `body` is a FormData, or else goes as JSON. Resolves to the Response, and rejects with a Refusal.
export async function request(method, path, body, signal) {
  for (;;) {
    const key = sessionStorage.getItem("key");
    const response = await send(method, path, body, signal, key);
    if (response.ok) return response;
    const fallback = { message: `The server answered with status ${response.status}.` };
    const { message } = await response.json().catch(() => fallback);
    if (!response.headers.has("WWW-Authenticate")) throw new Refusal(response.status, message);
    if (key === sessionStorage.getItem("key")) await (asking ??= askForKey(key !== null));
  }
}

export const json = async (...parts) => (await request(...parts)).json();

export function formOf(file, fields) {
  if (file.size > MAX_FILE_BYTES) throw new Refusal(413, `${file.name} is larger than 20 MB. Split it.`);
  const form = new FormData();
  form.set("file", file);
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}

async function send(method, path, body, signal, key) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  try {
    return await fetch(path, { method, headers, body, signal });
  } catch {
    throw new Refusal(0, "The server cannot be reached.");
  }
}

function askForKey(wasWrong) {
  const dialog = byId("key-dialog");
  byId("wrong-key").hidden = !wasWrong;
  byId("key").value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => {
      asking = null;
      if (dialog.returnValue !== "ok") return reject(new Refusal(403, "This server needs its key."));
      sessionStorage.setItem("key", byId("key").value.trim());
      resolve();
    };
  });
}
