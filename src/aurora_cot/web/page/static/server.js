// Requests that outlast a dropped connection and a lapsed sign-in.

const PATIENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 3000;

const connection = document.querySelector("#connection");
const dialog = document.querySelector("#sign-in");

export class Refusal extends Error {}

// This tab's memory across reloads. Whatever does not fit still lasts until the next one.
export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const recall = (name) => JSON.parse(sessionStorage.getItem(name));

// Store data is one choice for all of a browser's tabs.
export const keeps = () => localStorage.getItem("aurora-keep") === "true";
export const chooseToKeep = (keep) => localStorage.setItem("aurora-keep", keep);

// `json` is a function, so that a repeated request says what holds now.
export async function request(path, { json, body, signal, patience = PATIENCE_MS } = {}) {
  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const reply = await attempt(`page/${path}`, {
      method: json || body ? "POST" : "GET",
      headers: json ? { "Content-Type": "application/json" } : {},
      body: json ? JSON.stringify(json()) : body,
      signal: AbortSignal.any([AbortSignal.timeout(patience), ...(signal ? [signal] : [])]),
    });
    signal?.throwIfAborted();
    connection.textContent = reply ? "" : "Cannot reach the server. The page will catch up by itself.";
    if (!reply) {
      await new Promise((resolve) => setTimeout(resolve, pause));
    } else if (reply.status === 401) {
      await signIn();
    } else if (reply.ok) {
      return reply;
    } else {
      const said = await reply.json().catch(() => ({}));
      throw new Refusal(said.problem ?? said.error?.message ?? `The server said ${reply.status}.`);
    }
  }
}

// The whole reply, or null if it did not arrive. A server that is stopping, or a proxy before one
// that is down, fails without our JSON.
async function attempt(address, options) {
  try {
    const reply = await fetch(address, options);
    await reply.clone().arrayBuffer();
    return reply.status >= 500 && reply.headers.get("Content-Type") !== "application/json" ? null : reply;
  } catch {
    return null;
  }
}

function signIn() {
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target));
  const reply = await attempt("sign-in", { method: "POST", body });
  const refusal = reply?.status === 401 ? "That is not the key." : reply ? "" : "Cannot reach the server.";
  dialog.querySelector(".refusal").textContent = refusal;
  if (!refusal) {
    event.target.reset();
    dialog.close();
  }
});
