// Thumbs up and down, and after a thumb down, room for a comment.

import { h, iconButton } from "../common/dom.js";
import { t } from "../common/strings.js";

const COMMENT_LIMIT = 2000;

// `onVote` is told of each vote that the server has taken.
export function renderFeedback(helpful, rate, onVote) {
  const up = iconButton("thumb", t("helpful"), () => vote(true));
  const down = iconButton("thumb", t("notHelpful"), () => vote(false));
  const status = h("span", { role: "status" });
  const label = t("comment");
  const comment = h("input", { dir: "auto", maxlength: COMMENT_LIMIT, placeholder: label, "aria-label": label });
  const form = h("form", { hidden: "", onsubmit }, comment, h("button", { class: "action" }, t("addComment")));

  function press(value) {
    up.setAttribute("aria-pressed", value === true);
    down.setAttribute("aria-pressed", value === false);
  }

  async function vote(value, text) {
    try {
      await rate(value, text);
    } catch {
      status.textContent = t("notSent");
      return;
    }
    press(value);
    onVote(value);
    status.textContent = t("thanks");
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
