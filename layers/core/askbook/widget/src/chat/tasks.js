// The buttons that ask for a task, such as a summary of the open page.

import { button, fillWith, h, icon } from "../common/dom.js";
import { t } from "../common/strings.js";

// A turn for a button. `label` is the key of the button's words.
export function taskTurn(task, label) {
  return { task, label, question: t(label) };
}

export function createTaskButtons(book, ask) {
  const element = h("div", { class: "chips" });
  let drawn;

  // A page that is not in the outline, such as a home page, has nothing to summarise.
  function offers(page) {
    if (!book.outline) return [];
    if (page?.hints_only) return [["hint", "giveHint", "book"]];
    return [...(page ? [["summary", "summarise", "list"]] : []), ["quiz", "quizMe", "check"]];
  }

  function renderOffer([task, label, symbol], page) {
    // The open page can be summarised even if it is outside the scope that the reader chose.
    const scope = task === "summary" ? { within: [page.path] } : undefined;
    return button("chip", () => ask({ ...taskTurn(task, label), scope, path: page?.path }), icon(symbol), t(label));
  }

  // With no model, only the server knows whether the author wrote a quiz, so a button that it refused here is withdrawn.
  function refresh(turns, isWaiting) {
    const page = book.thisPage();
    const refused = turns.filter((turn) => turn.answer?.status === "not_found" && turn.path === page?.path);
    const shown = offers(page).filter(([, label]) => book.outline.has_model || !refused.some((turn) => turn.label === label));
    // Redrawing would take the focus, so it is done only for a change.
    const state = JSON.stringify([page?.path, shown.map(([, label]) => t(label))]);
    if (state !== drawn) fillWith(element, shown.map((offer) => renderOffer(offer, page)));
    drawn = state;
    element.hidden = !shown.length;
    for (const chip of element.children) chip.disabled = isWaiting;
  }

  return { element, refresh };
}
