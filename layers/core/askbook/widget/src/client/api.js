// The calls to askbook's HTTP API.
// A call rejects with a plain { status, message, wait, signIn, wrongCode }, which can be stored. Status 0: no reply.

import { browser } from "../common/storage.js";

const TIMEOUT_MS = 32000;
// A model on the author's own machine can be slow, and the reader has a Stop button.
const SILENCE_MS = 120000;
const EVENT_STREAM = "text/event-stream";
// An error that comes as an event has no HTTP status of its own.
const STATUSES = { unauthorized: 401, not_found: 404, invalid_request: 422, rate_limited: 429 };

export function createApi(config, credentials) {
  const pageUrl = () => config.host?.pageUrl() ?? config.pageUrl ?? location.origin + location.pathname;
  const place = () => ({ book: config.book, page_url: pageUrl() });

  // Gives each place in a reply the address at which this reader can open it. A page under /read is on the API.
  function relink(value) {
    if (!value || typeof value !== "object") return value;
    Object.values(value).forEach(relink);
    if (typeof value.url !== "string" || typeof value.path !== "string") return value;
    const address = config.host?.addressOf(value) ?? value.url;
    return Object.assign(value, { url: address.startsWith("/read/") ? new URL(address.slice(1), config.api).href : address });
  }

  function send(method, path, { query = {}, body, accept = "application/json", signal }, credential) {
    // fetch throws on a header that is not ASCII, and no class code has other characters.
    if (/[^ -~]/.test(credential ?? "")) return new Response(null, { status: 401 });
    const url = new URL(path, config.api);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    return fetch(url, {
      method,
      headers: {
        Accept: accept,
        ...(body && { "Content-Type": "application/json" }),
        ...(credential && { Authorization: `Bearer ${credential}` }),
      },
      body: body && JSON.stringify(body),
      credentials: "omit",
      keepalive: method === "DELETE",
      signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => Promise.reject({ status: 0 }));
  }

  // After a 401, tries once more if the page can give another token.
  async function call(method, path, options, mayRepeat = true) {
    const credential = await credentials.current();
    const response = await send(method, path, options, credential);
    if (response.ok) {
      credentials.accept();
      return response;
    }
    const failure = failureOf(response.status, await jsonOf(response), response.headers.get("Retry-After"));
    if (response.status !== 401) throw failure;
    const wrongCode = credentials.reject(credential);
    const next = mayRepeat && (await credentials.current());
    if (next && next !== credential) return call(method, path, options, false);
    credentials.askPage();
    throw { ...failure, wrongCode };
  }

  // Passes each `sources` and `claim` event to `onEvent`, and resolves to the answer.
  async function ask(question, controller, onEvent) {
    let timer;
    const keepWaiting = () => {
      clearTimeout(timer);
      timer = setTimeout(() => controller.abort(), SILENCE_MS);
    };
    try {
      keepWaiting();
      const body = { book: config.book, mode: config.mode, browser_id: browserId(), ...question };
      const response = await call("POST", "ask", { body, accept: EVENT_STREAM, signal: controller.signal });
      if (!response.headers.get("Content-Type")?.startsWith(EVENT_STREAM)) return asAnswer(relink(await jsonOf(response)));
      for await (const { name, data } of readEvents(response, keepWaiting)) {
        if (name === "answer") return asAnswer(relink(data));
        if (name === "error") throw failureOf(STATUSES[data.error?.code] ?? 503, data);
        onEvent(name, relink(data));
      }
      throw { status: 0 };
    } catch (failure) {
      throw failure instanceof Error ? { status: 0 } : failure;
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    ask,
    pageUrl,
    feedback: (vote) => call("POST", "feedback", { body: vote }),
    // Always below the API's own address, so that the reader's sign-in goes to no other host.
    figure: (url) => call("GET", `./${url.replace(/^\/+/, "")}`, { accept: "image/*" }).then(dataUrlOf),
    forget: (session, book) => call("DELETE", `sessions/${encodeURIComponent(session)}`, { query: { book } }),
    handOff: (question) => call("POST", "handoff", { body: question }),
    replies: (ids, book) => call("GET", "handoff", { query: { answer_ids: ids.join(), book } }).then(jsonOf),
    health: async () => jsonOf(await send("GET", "health", { query: place() }, await credentials.current())),
    outline: () => call("GET", "outline", { query: place() }).then(jsonOf).then(relink),
  };
}

// Reads server-sent events, since EventSource cannot POST or send a header.
// Yields { name, data }. `onData` is called whenever bytes arrive, also for a keep-alive comment.
async function* readEvents(response, onData) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    onData();
    const events = (unfinished + read.value).split(/\r?\n\r?\n/);
    unfinished = events.pop();
    for (const event of events) {
      const lines = event.split(/\r?\n/);
      const field = (name) => lines.filter((line) => line.startsWith(name)).map((line) => line.slice(name.length));
      const data = field("data:").join("\n");
      if (data) yield { name: field("event:")[0]?.trim(), data: JSON.parse(data) };
    }
  }
}

// A random id by which the server gives each browser behind one address its share of the day's budget.
function browserId() {
  if (!browser.get("browser")) browser.set("browser", crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return browser.get("browser");
}

async function dataUrlOf(response) {
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
}

function jsonOf(response) {
  return response.json().catch(() => null);
}

function failureOf(status, reply, wait) {
  return { status, message: reply?.error?.message, signIn: reply?.error?.sign_in, wait: Number(wait) };
}

// A proxy or a captive portal may answer 200 with anything.
function asAnswer(reply) {
  if (!["answered", "quoted", "not_found"].includes(reply?.status)) throw { status: 502 };
  const lists = ["claims", "citations", "related", "degraded", "suggestions", "quiz"];
  return { ...reply, ...Object.fromEntries(lists.map((name) => [name, reply[name] ?? []])) };
}
