// What an empty chat shows.

import { button, h, icon } from "../common/dom.js";
import { t } from "../common/strings.js";
import { renderQuestionButton } from "./answer.js";

// `resumeQuiz` is given if the reader left a quiz unfinished.
export function renderWelcome(book, config, { ask, resumeQuiz }) {
  const starters = config.starters.length ? config.starters : (book.outline?.starters ?? []);
  return [
    h("h3", {}, t("welcome")),
    h("p", {}, t("promise")),
    resumeQuiz && h("div", {}, button("chip", resumeQuiz, icon("clock"), t("resumeQuiz"))),
    starters.map((question) => renderQuestionButton(question, () => ask({ question }))),
    h("p", { class: "hint" }, t("selectTip")),
    book.outline?.logs_questions !== false && h("p", { class: "hint" }, t("logged")),
  ];
}
