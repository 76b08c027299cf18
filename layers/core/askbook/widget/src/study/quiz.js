// Draws a quiz, one question at a time.

import { button, fillWith, h, icon } from "../common/dom.js";
import { answered, begin, next } from "./progress.js";

// `save(progress, isFinished)` is called after each step.
export function runQuiz(kit, element, answer, stored, save, takeFocus) {
  const { t, link, directionOf, renderInline, renderLabel, renderMarkdown, renderSectionLinks } = kit;
  const items = answer.quiz.map((item) => ({
    ...item,
    choices: item.choices ?? [],
    citations: answer.citations.filter(({ n }) => item.citations.includes(n)),
  }));
  let progress = stored ?? begin(items);

  function step(value) {
    progress = value;
    save(progress, !progress.queue.length);
    draw(true);
  }

  function draw(focus) {
    fillWith(element, progress.queue.length ? renderItem(items[progress.queue[0]]) : renderEnd());
    if (!focus) return;
    element.querySelector("[data-focus]").focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest" });
  }

  function renderItem(item) {
    const isOpen = progress.given === undefined;
    const done = items.length - progress.queue.length;
    const isRepeat = progress.missed.includes(progress.queue[0]);
    const place = isRepeat ? t("quizAgain") : t("quizPlace", { number: progress.queue[0] + 1, count: items.length });
    const badge = item.support === "unchecked" && h("span", { class: "badge" }, t("unchecked"));
    const question = h(
      "div",
      { id: `asked-${answer.answer_id}`, class: "content asked", tabindex: -1, "data-focus": isOpen && item.choices.length > 0 },
      renderMarkdown(item.question),
    );
    return [
      h("div", { class: "place" }, place, badge, h("progress", { max: items.length, value: done, "aria-label": t("quizProgress") })),
      question,
      item.choices.length ? renderChoices(item, question.id, isOpen) : isOpen && renderBox(item, question.id),
      !isOpen && renderVerdict(item),
    ];
  }

  function renderChoices(item, questionId, isOpen) {
    const choices = item.choices.map((choice, index) => {
      const mark = isOpen ? "" : choice === item.answer ? "right" : choice === progress.given ? "wrong" : "";
      const key = h("span", { class: "key", "aria-hidden": "true" }, mark ? icon(mark === "right" ? "check" : "close") : index + 1);
      const words = h("span", { dir: directionOf(choice) }, renderInline(choice));
      const control = button(`choice ${mark}`, () => step(answered(progress, item, choice)), key, words);
      control.disabled = !isOpen;
      return control;
    });
    return h("div", { class: "choices", role: "group", "aria-labelledby": questionId }, choices);
  }

  function renderBox(item, questionId) {
    const box = h("input", { dir: "auto", autocomplete: "off", "aria-describedby": questionId, "data-focus": "" });

    function onsubmit(event) {
      event.preventDefault();
      step(answered(progress, item, box.value.trim()));
    }

    const check = h("button", { class: "action" }, t("quizCheck"));
    return h("form", { class: "row", onsubmit }, h("label", {}, t("quizYourAnswer"), box), check);
  }

  function renderVerdict(item) {
    const { given, isRight } = progress;
    const isUnmarked = isRight === undefined;
    const verdict = h(
      "p",
      { id: `verdict-${answer.answer_id}`, class: `verdict ${isRight ? "right" : ""}` },
      isRight ? t("quizRight") : [!isUnmarked && given && `${t("quizWrong")} `, t("quizAnswer"), " "],
      !isRight && h("bdi", {}, renderInline(item.answer)),
    );
    const go = (label, mark) => button("action", () => step(next(progress, mark)), t(label));
    const buttons = isUnmarked ? [go("quizMissedIt", false), go("quizHadIt", true)] : [go("quizNext", isRight)];
    buttons[0].dataset.focus = "";
    buttons[0].setAttribute("aria-describedby", verdict.id);
    if (!isUnmarked) buttons[0].classList.add("primary");
    const end = !isRight && button("quiet", () => step({ ...next(progress, false), queue: [], left: progress.queue }), t("quizEnd"));
    return [
      !item.choices.length && given && h("p", { class: "note" }, t("quizYourAnswer"), ": ", h("bdi", {}, given)),
      verdict,
      item.support === "unchecked" && h("p", { class: "note caution" }, icon("warning"), t("uncheckedNote")),
      item.citations.map((citation) =>
        h(
          "figure",
          { class: "quotation" },
          h("blockquote", { class: "content" }, renderMarkdown(citation.quote)),
          h("figcaption", {}, renderLabel(citation, link)),
        ),
      ),
      h("div", { class: "buttons" }, buttons, end),
    ];
  }

  // Items that were never reached, because the reader ended the quiz, count neither way.
  function renderEnd() {
    const { missed, left = [] } = progress;
    const count = items.length - left.filter((number) => !missed.includes(number)).length;
    const citations = missed.flatMap((number) => items[number].citations);
    const sections = [...new Map(citations.map((citation) => [citation.label, citation])).values()];
    return [
      h("p", { class: "score", tabindex: -1, "data-focus": "" }, t("quizScore", { right: count - missed.length, count })),
      sections.length > 0 && h("div", {}, h("p", { class: "note" }, t("quizReread")), renderSectionLinks(sections, link)),
      h(
        "div",
        { class: "buttons" },
        button("action", () => step(begin(items)), t("quizRestart")),
        button("action", () => kit.saveCards(answer), icon("download"), t("saveCards")),
      ),
    ];
  }

  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
    element.querySelectorAll(".choice:enabled")[event.key - 1]?.click();
  });
  draw(takeFocus);
}
