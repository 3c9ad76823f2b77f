// Talks to the device.

import { say, show } from "./dom.js";

export const unauthorized = 401;
const silence = "No answer from the device.";
const patience = 3000, retryDelay = 1000, pollPeriod = 250; // milliseconds

// send throws an error that can be shown as it is, with the HTTP status if there was one.
export async function send(path, options) {
  const response = await fetch(path, options).catch(() => { throw new Error(silence); });
  if (response.ok) return response;
  const text = (await response.text()).trim();
  throw Object.assign(new Error(text.charAt(0).toUpperCase() + text.slice(1)), { status: response.status });
}

export const get = async (path, options) => (await send(path, options)).json();
export const post = (path, body = {}) =>
  send(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

const busy = new Set();

// attempt runs an action, unless the same control's last one is still under way,
// and shows its error or the [text, tone] that it returns.
export async function attempt(control, message, action) {
  if (busy.has(control)) return;
  busy.add(control);
  show(message, "");
  try {
    const [text, tone = "ok"] = await action() ?? [];
    if (text) say(message, text, tone);
  } catch (error) {
    say(message, error.message, "fault");
  } finally {
    busy.delete(control);
  }
}

// readEvents uses fetch, since an EventSource does not say why it was refused.
async function readEvents({ opened, receive, needed }) {
  const abort = new AbortController();
  let watchdog = setTimeout(() => abort.abort(), patience);
  try {
    const response = await send("events", { signal: abort.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    opened();
    for (let rest = ""; needed();) {
      const { value, done } = await reader.read();
      if (done) throw new Error(silence);
      clearTimeout(watchdog);
      watchdog = setTimeout(() => abort.abort(), patience);
      const events = (rest + value).split("\n\n");
      rest = events.pop();
      for (const event of events) receive(JSON.parse(event.slice("data: ".length)));
    }
  } finally {
    abort.abort();
  }
}

const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));

// poll is for a page that nobody looks at. A stream would hold one of the six
// connections that a browser allows all its tabs together.
async function poll({ receive }) {
  while (document.hidden) {
    receive({ status: await get("status", { signal: AbortSignal.timeout(patience) }) });
    await pause(pollPeriod);
  }
}

// follow passes on the device's updates for ever. It calls lost whenever they
// stop, so that an old state is never left standing as the present one.
export async function follow(handlers) {
  for (;;) {
    try {
      await (document.hidden ? poll : readEvents)(handlers);
    } catch (error) {
      handlers.lost(error.status ? error : new Error(silence));
      await pause(retryDelay);
    }
  }
}
