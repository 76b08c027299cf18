// Draws an answer from its claims and citations, or as much of it as has been streamed.

import { button, h, icon } from "../common/dom.js";
import { t, taskTurn } from "../common/strings.js";
import { joinBlocks, parseBlocks } from "../markdown/parse.js";
import { directionOf, renderBlocks, renderInline, renderMarkdown } from "../markdown/render.js";
import { renderFeedback } from "./feedback.js";
import { renderNotes, renderNotFound } from "./notices.js";
import { groupConsecutive, renderLabel, renderSectionLinks, renderSources, sectionName } from "./sources.js";

const SECTIONS_NAMED = 3;

export function renderAnswer({ answer, helpful }, actions) {
  const isRefusal = answer.status === "not_found" && !answer.small_talk;
  return h(
    "div",
    { class: "answer", "data-status": answer.status },
    isRefusal ? renderNotFound(answer, actions) : renderContent(answer, actions),
    renderNotes(answer, actions),
    renderSuggestions(answer, actions),
    renderFeedback(helpful, actions.rate),
  );
}

// The final answer replaces all of this, and may leave out a claim that is shown here.
export function renderPartial({ sources, claims, citations }, { link }) {
  const names = [...new Set(sources.map(({ label }) => sectionName(label)))].slice(0, SECTIONS_NAMED);
  const reading = names.map((name) => h("li", {}, h("bdi", {}, renderInline(name))));
  return h(
    "div",
    { class: "partial", "aria-busy": "true" },
    claims.length > 0 && h("div", { class: "content" }, renderClaims(withCitations({ claims, citations }), link, true)),
    h("p", { class: "waiting" }, t(claims.length ? "writing" : names.length ? "reading" : "searching")),
    !claims.length && names.length > 0 && h("ul", { class: "reading" }, reading),
  );
}

function renderContent(answer, actions) {
  const uncited = answer.related.filter(({ label }) => !answer.citations.some((citation) => citation.label === label));
  return [
    answer.task === "hint" && answer.status !== "not_found" && h("p", { class: "caption" }, t("hint")),
    answer.notice && h("div", { class: "content" }, renderMarkdown(answer.notice)),
    answer.quiz.length ? actions.renderQuiz() : answer.claims.length > 0 && renderFound(answer, actions.link),
    renderSectionLinks(uncited, actions.link),
  ];
}

function withCitations({ claims, citations }) {
  return claims.map((claim) => ({
    ...claim,
    uncertain: claim.uncertain || claim.support === "doubtful",
    citations: citations.filter(({ n }) => claim.citations.includes(n)),
  }));
}

function renderFound(answer, link) {
  const claims = withCitations(answer);
  const quoted = answer.status === "quoted";
  // A quote that is already shown as a claim is not repeated under the sources.
  const isShown = (citation) =>
    claims.some((claim) => (isPlace(claim) ? claim.citations[0] === citation : quoted && claim.text.includes(citation.quote)));
  const sources = answer.citations.filter((citation) => !isShown(citation));
  return [
    quoted ? renderQuotations(claims, link) : h("div", { class: "content" }, renderClaims(claims, link, true)),
    claims.some((claim) => claim.uncertain) && h("p", { class: "note caution" }, icon("warning"), t("doubtfulNote")),
    renderSources(sources, link),
  ];
}

// A list item that only names a section to read, as in a table of contents. It is drawn as a link.
function isPlace({ text, citations }) {
  return citations.length === 1 && text === `- ${sectionName(citations[0].label)}`;
}

// With `flow`, sentences in a row make one paragraph.
function renderClaims(claims, link, flow) {
  const blocks = claims.flatMap((claim) => {
    const own = parseBlocks(claim.text);
    const lines = own.flatMap((block) => block.lines);
    if (isPlace(claim)) lines[0].link = (words) => link(claim.citations[0].url, {}, words);
    else if (lines.length) lines.at(-1).marks = renderMarks(claim, link);
    for (const line of lines) line.uncertain = claim.uncertain;
    return own;
  });
  return renderBlocks(joinBlocks(blocks, flow));
}

function renderMarks({ citations, uncertain }, link) {
  const numbers = citations.map(({ n, label, quote, url }) =>
    link(url, { class: "number", "aria-label": `[${n}] ${label}`, title: `${quote}\n\n${label}` }, n),
  );
  return h("span", { class: "marks" }, "\u2060", numbers, uncertain && h("span", { class: "badge" }, t("doubtful")));
}

function renderQuotations(claims, link) {
  const passages = groupConsecutive(claims, (claim) => isPlace(claim) || claim.citations[0]?.label).map((group) => {
    if (isPlace(group[0])) return h("div", { class: "content" }, renderClaims(group, link, false));
    const source = group[0].citations[0];
    return h(
      "figure",
      { class: "quotation" },
      h("blockquote", { class: "content" }, renderClaims(group, link, false)),
      source && h("figcaption", {}, renderLabel(source, link)),
    );
  });
  return [!claims.every(isPlace) && h("p", { class: "caption" }, icon("book"), t("quoted")), passages];
}

// The style sheet shows these under the last turn only.
function renderSuggestions({ suggestions, task, status }, { ask }) {
  const offers = suggestions.map((question) => renderQuestionButton(question, () => ask({ question })));
  if (task === "hint" && status !== "not_found") {
    offers.unshift(renderQuestionButton(t("anotherHint"), () => ask(taskTurn(task, "anotherHint"))));
  }
  return offers.length > 0 && h("div", { class: "suggestions", role: "group", "aria-label": t("suggestions") }, offers);
}

export function renderQuestionButton(question, onclick) {
  return button("starter", onclick, h("span", { dir: directionOf(question) }, renderInline(question)));
}
