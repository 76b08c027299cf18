// Says in plain words when a reply is not a full answer, and what the reader can do next.

import { button, h, icon } from "./dom.js";
import { bookLink } from "./links.js";

export function renderFailure({ status, message, wait, interrupted }, { retry, reword }) {
  const again = button("action", retry, "Try again");
  if (interrupted) return notice("neutral", "clock", "The page changed before the answer arrived.", again);
  if (status === 429) {
    const advice = h("p", {}, `Please wait ${duration(wait)}, then try again.`);
    return notice("caution", "clock", "Too many questions just now.", advice, again);
  }
  if ([400, 413, 422].includes(status)) {
    const edit = button("action", reword, "Edit the question");
    return notice("caution", "warning", "That question could not be sent.", message && h("p", {}, message), edit);
  }
  const [title, advice] = status
    ? ["The assistant is temporarily unavailable.", "Your question is kept. Please try again in a moment."]
    : ["The assistant could not be reached.", "Your question is kept. Check your connection, then try again."];
  return notice("trouble", "warning", title, h("p", {}, advice), again);
}

export function renderNotFound({ answer, related }, { follow, reword }) {
  const links = related.map(({ label, url }) => h("li", {}, bookLink(url, follow, {}, label.replace(/^Source: /, ""))));
  const near = links.length > 0 && [h("p", {}, "These sections come nearest:"), h("ul", {}, links)];
  return notice("neutral", "search", answer, near, button("action", reword, "Edit the question"));
}

export function renderUncertain() {
  const text = "What is marked uncertain has a number or code that its quote lacks. Check it in the book.";
  return h("p", { class: "note caution" }, icon("warning"), text);
}

export function renderDegraded({ status, degraded }, { retry }) {
  const note = (...parts) => h("p", { class: "note" }, h("span", {}, parts));
  const again = button("link", retry, "Try again");
  if (degraded.includes("budget")) return note("Today's limit of written answers is reached, so the book is quoted.");
  if (status === "quoted" && degraded.includes("generator")) {
    return note("An answer could not be written just now, so the book is quoted. ", again);
  }
  return degraded.includes("sessions") && note("Your earlier questions could not be taken into account.");
}

function notice(tone, symbol, title, ...details) {
  return h("div", { class: `notice ${tone}` }, icon(symbol), h("div", {}, h("strong", {}, title), details));
}

function duration(seconds) {
  if (!(seconds > 0)) return "a moment";
  const [unit, size] = seconds > 5400 ? ["hour", 3600] : seconds > 90 ? ["minute", 60] : ["second", 1];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(Math.ceil(seconds / size));
}
