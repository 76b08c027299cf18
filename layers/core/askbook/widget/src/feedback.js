// Thumbs up and down, and after a thumb down, room for a comment.

import { h, iconButton } from "./dom.js";

const COMMENT_LIMIT = 2000;

export function renderFeedback(helpful, rate) {
  const up = iconButton("thumb", "Helpful", () => vote(true));
  const down = iconButton("thumb", "Not helpful", () => vote(false));
  const status = h("span", { role: "status" });
  const label = "What was wrong? (optional)";
  const comment = h("input", { maxlength: COMMENT_LIMIT, placeholder: label, "aria-label": label });
  const form = h("form", { hidden: "", onsubmit }, comment, h("button", { class: "action" }, "Add comment"));

  function press(value) {
    up.setAttribute("aria-pressed", value === true);
    down.setAttribute("aria-pressed", value === false);
  }

  async function vote(value, text) {
    try {
      await rate(value, text);
    } catch {
      status.textContent = "That could not be sent. Please try again.";
      return;
    }
    press(value);
    status.textContent = "Thank you.";
    if (text) down.focus();
    form.hidden = value || Boolean(text);
    form.scrollIntoView({ block: "nearest" });
  }

  function onsubmit(event) {
    event.preventDefault();
    if (comment.value.trim()) vote(false, comment.value.trim());
  }

  down.classList.add("turned");
  press(helpful);
  return h("div", { class: "feedback" }, up, down, status, form);
}
