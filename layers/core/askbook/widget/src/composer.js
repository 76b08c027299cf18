// The question box, with the selection that the question is about.

import { h, icon, iconButton } from "./dom.js";

const QUESTION_LIMIT = 2000;
const ABOUT_SELECTION = "Explain this.";

export function createComposer(onAsk) {
  const box = h("textarea", { rows: 1, dir: "auto", enterkeyhint: "send", "aria-label": "Your question" });
  const send = h("button", { class: "send", "aria-label": "Send", title: "Send" }, icon("send"));
  const quote = h("blockquote", { id: "selection", dir: "auto" });
  const attached = h(
    "div",
    { class: "attached" },
    quote,
    iconButton("close", "Remove the selection", () => fill(box.value)),
  );
  const problem = h("p", { class: "problem", role: "alert" });
  const form = h("form", { class: "composer", onsubmit }, attached, h("div", { class: "field" }, box, send), problem);
  let waiting = false;

  const question = () => box.value.trim() || (quote.textContent && ABOUT_SELECTION);
  const excess = () => [...question()].length - QUESTION_LIMIT;

  function refresh() {
    attached.hidden = !quote.textContent;
    box.placeholder = attached.hidden ? "Ask a question…" : "Ask about this, or just send it…";
    send.disabled = waiting || !question() || excess() > 0;
    problem.textContent =
      excess() > 0 ? `A question can have up to ${QUESTION_LIMIT} characters. Please shorten it.` : "";
    box.style.height = "";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
  }

  function onsubmit(event) {
    event.preventDefault();
    if (send.disabled) return;
    const asked = [question(), quote.textContent || undefined];
    fill("");
    onAsk(...asked);
  }

  function fill(text, selection = "") {
    box.value = text;
    quote.textContent = selection;
    focus();
  }

  function focus(selection) {
    if (selection) quote.textContent = selection;
    refresh();
    box.focus({ preventScroll: true });
  }

  function setWaiting(value) {
    waiting = value;
    refresh();
  }

  box.setAttribute("aria-describedby", quote.id);
  box.addEventListener("input", refresh);
  box.addEventListener("keydown", (event) => {
    // Enter also confirms a word in an input method; Safari marks that only with key code 229.
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) onsubmit(event);
  });
  return { form, fill, focus, setWaiting };
}
