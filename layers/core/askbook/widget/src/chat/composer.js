// The question box, with the selection that the question is about. What is half typed outlasts a change of page.

import { button, fillWith, h, icon, iconButton, isComposing, setLabel } from "../common/dom.js";
import { tab } from "../common/storage.js";
import { localize, t } from "../common/strings.js";
import { directionOf, renderInline } from "../markdown/render.js";

const QUESTION_LIMIT = 2000;
const DOUBLE_CLICK_MS = 500;

// `draftKey()` says where the draft is stored. `onAsk(text, selection)` gets no text if only a selection was sent.
export function createComposer(draftKey, { onAsk, onStop }, header, footer) {
  const box = h("textarea", { rows: 1, enterkeyhint: "send", "aria-describedby": "selection" });
  const send = h("button", { class: "send", onclick: (event) => (clickedAt = event.timeStamp) }, icon("send"));
  const stop = button("send stop", onStopClick, icon("stop"));
  const remove = iconButton("close", "", () => fill(box.value));
  const quote = h("div", { id: "selection" });
  const attached = h("div", { class: "attached" }, quote, remove);
  const problem = h("p", { class: "problem", role: "alert" });
  const field = h("div", { class: "field" }, box, send, stop);
  const form = h("form", { class: "composer", onsubmit }, header, attached, field, problem, footer);
  let waiting = false;
  let clickedAt = -Infinity;
  let selection, key, editedOn;

  const question = () => box.value.trim();
  const isTooLong = () => [...question()].length > QUESTION_LIMIT;

  function refresh() {
    attached.hidden = !selection;
    box.placeholder = t(selection ? "placeholderSelection" : "placeholder");
    // An empty box takes the panel's direction, for its placeholder.
    box.dir = box.value ? directionOf(box.value) : "";
    send.disabled = waiting || !(question() || selection) || isTooLong();
    [send.hidden, stop.hidden] = [waiting, !waiting];
    const warning = isTooLong() ? t("tooLong", { limit: QUESTION_LIMIT }) : "";
    // Setting the same text again would repeat the alert at each key.
    if (problem.textContent !== warning) problem.textContent = warning;
    box.style.height = "";
    if (box.value && box.scrollHeight) box.style.height = `${box.scrollHeight}px`;
  }

  // Stop takes the place of Send, so the second half of a double click lands on it.
  function onStopClick(event) {
    if (event.detail < 2 && event.timeStamp - clickedAt > DOUBLE_CLICK_MS) onStop();
    focus();
  }

  function onEdit() {
    key = draftKey();
    editedOn = location.pathname;
    tab.set(key, (box.value || selection) && { text: box.value, selection });
    refresh();
  }

  function onsubmit(event) {
    event.preventDefault();
    if (send.disabled) return;
    const asked = [question(), selection];
    fill("");
    onAsk(...asked);
  }

  function set(text, selected) {
    box.value = text;
    selection = selected;
    fillWith(quote, selection && renderSelection(selection));
    onEdit();
  }

  function fill(text, selected) {
    set(text, selected);
    focus();
  }

  function focus(selected) {
    if (selected) set(box.value, selected);
    box.focus({ preventScroll: true });
  }

  // If this page turns out to be in another book, what the reader has typed on it moves to that book's draft.
  function restore() {
    if (editedOn === location.pathname && key !== draftKey() && (box.value || selection)) {
      tab.set(key, null);
      return onEdit();
    }
    const draft = tab.get(draftKey());
    set(draft?.text ?? "", draft?.selection);
    editedOn = undefined;
  }

  function setWaiting(value) {
    const hadFocus = stop.matches(":focus");
    waiting = value;
    refresh();
    if (hadFocus && !waiting) focus();
  }

  localize(() => {
    box.setAttribute("aria-label", t("question"));
    setLabel(send, t("send"));
    setLabel(stop, t("stop"));
    setLabel(remove, t("removeSelection"));
    refresh();
  });
  box.addEventListener("input", onEdit);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !isComposing(event)) onsubmit(event);
  });
  const accepts = (text) => !waiting && [...text].length <= QUESTION_LIMIT;
  return { form, accepts, fill, focus, restore, setWaiting, isEmpty: () => !box.value };
}

// Dollar signs in code are not math.
export function renderSelection({ text, isCode }) {
  return h("blockquote", { dir: isCode ? "ltr" : directionOf(text) }, isCode ? text : renderInline(text));
}
