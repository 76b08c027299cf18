// Tells a screen reader of each reply once, when it is complete. The chat's own log is not a live region, because it is
// redrawn for each streamed claim, typeset formula and change of page.

import { h } from "../common/dom.js";

// Controls, and quotes that only back the answer up. The reader can still go to them.
const UNSPOKEN = "button, form, details, .number, .sources, .feedback, .suggestions, .quiz, .katex-html, annotation";
const BLOCKS = "p, li, td, th, pre, strong, figcaption, .badge";
const CLEAR_MS = 10000;

export function createAnnouncer() {
  const element = h("div", { class: "announcer", "aria-live": "polite", "aria-atomic": "true" });
  let timer;

  function say(text) {
    element.textContent = text;
    // Cleared, so that someone who reads through the panel later does not meet the answer twice.
    clearTimeout(timer);
    timer = setTimeout(() => element.replaceChildren(), CLEAR_MS);
  }

  function sayReply(reply, ending = "") {
    const copy = reply.cloneNode(true);
    for (const part of copy.querySelectorAll(UNSPOKEN)) part.remove();
    for (const block of copy.querySelectorAll(BLOCKS)) {
      block.before(" ");
      block.after(" ");
    }
    say(`${copy.textContent} ${ending}`.replace(/[\s\u2060]+/g, " ").trim());
  }

  return { element, say, sayReply };
}
