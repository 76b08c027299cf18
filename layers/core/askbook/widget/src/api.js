// The calls to askbook's HTTP API.

// Just over the 30 s after which the gateway gives up.
const TIMEOUT_MS = 32000;

export function createApi(base) {
  const call = (method, path, body) => request(method, new URL(path, base), body);
  const ignore = () => {};
  return {
    ask: async (question) => asAnswer(await call("POST", "ask", question)),
    feedback: (vote) => call("POST", "feedback", vote),
    forget: (session) => call("DELETE", `sessions/${encodeURIComponent(session)}`).catch(ignore),
    warm: () => call("GET", "health").catch(ignore),
  };
}

// Rejects with a plain { status, message, wait }, which can be stored. Status 0 means that no reply came.
async function request(method, url, body) {
  const response = await fetch(url, {
    method,
    headers: body ? { "Content-Type": "application/json" } : {},
    body: body && JSON.stringify(body),
    credentials: "omit",
    keepalive: method === "DELETE",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject({ status: 0 }));
  const reply = await response.json().catch(() => null);
  if (response.ok) return reply;
  throw { status: response.status, message: reply?.error?.message, wait: Number(response.headers.get("Retry-After")) };
}

// A proxy or a captive portal may answer 200 with anything.
function asAnswer(reply) {
  if (reply?.status !== "not_found" && !reply?.claims?.length) throw { status: 502 };
  return { claims: [], citations: [], related: [], degraded: [], ...reply };
}
