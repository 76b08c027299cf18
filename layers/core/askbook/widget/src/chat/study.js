// The bridge to study.js, which holds the quiz and the saving of files and is fetched when first needed.

import { addStyles, lazyModule } from "../common/assets.js";
import { button, fillWith, h } from "../common/dom.js";
import { browser } from "../common/storage.js";
import { t } from "../common/strings.js";
import { parseBlocks, parseInline } from "../markdown/parse.js";
import { directionOf, renderInline, renderMarkdown } from "../markdown/render.js";
import { renderLabel, renderSectionLinks } from "./sources.js";

export function createStudy({ book, config }, link) {
  const keyOf = (id) => `quiz:${config.api}${config.book ?? (id === "default" ? "" : id)}`;
  // A cached or self-hosted widget.js may load a later study.js, so nothing may be removed from this kit.
  const kit = { directionOf, link, parseBlocks, parseInline, renderInline, renderLabel, renderMarkdown, renderSectionLinks, t };
  const load = lazyModule("study.js", (study) => {
    addStyles(study.styles);
    return study.start(kit);
  });

  // The unfinished quiz is also kept outside the chat, which ends after half an hour or with the tab.
  function renderQuiz(turn, onProgress, takeFocus) {
    const element = h("div", { class: "quiz" });

    function save(progress, isFinished) {
      turn.progress = progress;
      const answer = { ...turn.answer, session_id: undefined };
      browser.set(keyOf(answer.book), !isFinished && { question: t("resumeQuiz"), task: "quiz", answer, progress });
      onProgress();
    }

    const failed = () => fillWith(element, h("p", { class: "note" }, t("offline"), button("link", draw, t("retry"))));
    const draw = () => load().then((study) => study.runQuiz(element, turn.answer, turn.progress, save, takeFocus), failed);
    draw();
    return element;
  }

  return {
    renderQuiz,
    saveChat: (turns) => load().then((study) => study.saveChat(turns)),
    unfinishedQuiz: () => book.outline && browser.get(keyOf(book.outline.book)),
  };
}
