// Draws an answer from its claims and citations, or as much of it as has been streamed.

import { button, h, icon } from "../common/dom.js";
import { t } from "../common/strings.js";
import { joinBlocks, parseBlocks } from "../markdown/parse.js";
import { directionOf, renderBlocks, renderInline, renderMarkdown } from "../markdown/render.js";
import { renderFeedback } from "./feedback.js";
import { renderFigures } from "./figures.js";
import { renderNotes, renderNotFound } from "./notices.js";
import { groupConsecutive, renderLabel, renderSectionLinks, renderSources, sectionName, shortName } from "./sources.js";
import { taskTurn } from "./tasks.js";

const SECTIONS_NAMED = 3;
// The values of a claim's `support` that are marked. Each is also the key of its badge, and with "Note" of its note.
const WARNINGS = ["doubtful", "unchecked"];

export function renderAnswer({ answer, helpful }, actions) {
  const isRefusal = answer.status === "not_found" && !answer.small_talk;
  const handoff = actions.renderHandoff();
  const offerHandoff = (vote) => handoff && (handoff.hidden = !(isRefusal || answer.closest || vote === false));
  offerHandoff(helpful);
  return h(
    "div",
    { class: "answer", "data-status": answer.status },
    isRefusal ? renderNotFound(answer, actions) : renderContent(answer, actions),
    renderNotes(answer, actions),
    renderSuggestions(answer, actions),
    renderFeedback(helpful, actions.rate, offerHandoff),
    handoff,
  );
}

// The final answer replaces all of this, and may leave out a claim that is shown here.
// With an `ending`, which says why, no more is coming.
export function renderPartial({ sources, claims, citations }, { link }, ending) {
  const written = claims.length > 0 && renderWritten(withCitations({ claims, citations }), link);
  if (ending) return h("div", { class: "unfinished" }, written, ending);
  const names = [...new Set(sources.map(({ label }) => sectionName(label)))].slice(0, SECTIONS_NAMED);
  const reading = names.map((name) => h("li", {}, h("bdi", {}, renderInline(name))));
  return h(
    "div",
    { class: "partial", "aria-busy": "true" },
    written,
    h("p", { class: "waiting" }, t(claims.length ? "writing" : names.length ? "reading" : "searching")),
    !claims.length && names.length > 0 && h("ul", { class: "reading" }, reading),
  );
}

function renderContent(answer, actions) {
  const uncited = answer.related.filter(({ label }) => !answer.citations.some((citation) => citation.label === label));
  return [
    answer.task === "hint" && answer.status !== "not_found" && h("p", { class: "caption" }, t("hint")),
    answer.closest && h("p", { class: "caption caution" }, icon("warning"), t("closest")),
    answer.notice && h("div", { class: "content" }, renderMarkdown(answer.notice)),
    answer.quiz.length ? actions.renderQuiz() : answer.claims.length > 0 && renderFound(answer, actions),
    renderSectionLinks(uncited, actions.link),
  ];
}

// A quoted answer is the book's own words, which need no check.
function withCitations({ claims, citations, status }) {
  return claims.map((claim) => ({
    ...claim,
    warning: claim.uncertain ? "doubtful" : status !== "quoted" && WARNINGS.find((each) => each === claim.support),
    citations: citations.filter(({ n }) => claim.citations.includes(n)),
  }));
}

function renderFound(answer, { link, loadFigure }) {
  const claims = withCitations(answer);
  const quoted = answer.status === "quoted";
  // A quote that is already shown as a claim is not repeated under the sources.
  const isShown = (citation) =>
    claims.some((claim) => (isPlace(claim) ? claim.citations[0] === citation : quoted && claim.text.includes(citation.quote)));
  const sources = answer.citations.filter((citation) => !isShown(citation));
  return [
    quoted ? renderQuotations(claims, link) : renderWritten(claims, link),
    renderFigures(answer, loadFigure),
    renderSources(sources, link),
    answer.citations.some(({ transcribed }) => transcribed) && h("p", { class: "note" }, icon("warning"), t("transcribed")),
  ];
}

// Claims that a model wrote, with a note for each kind of badge among them.
function renderWritten(claims, link) {
  const parts = groupConsecutive(claims, (claim) => claim.kind === "worked").map((group) => {
    const content = h("div", { class: "content" }, renderClaims(group, link, true));
    return group[0].kind === "worked" ? h("div", { class: "worked" }, renderWorkedFrom(group, link), content) : content;
  });
  const warnings = WARNINGS.filter((warning) => claims.some((claim) => claim.warning === warning));
  return [parts, warnings.map((warning) => h("p", { class: "note caution" }, icon("warning"), t(`${warning}Note`)))];
}

function renderWorkedFrom(claims, link) {
  const cited = claims.flatMap((claim) => claim.citations);
  const places = [...new Set(cited.map(({ label }) => shortName(label)))];
  const links = places.map((name, index) => {
    const citation = cited.find(({ label }) => shortName(label) === name);
    return [index > 0 && ", ", link(citation, {}, h("bdi", {}, renderInline(name)))];
  });
  const [before, after] = t("worked").split("{place}");
  return h("p", { class: "caption" }, h("span", {}, before, links, after));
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
    if (isPlace(claim)) lines[0].link = (words) => link(claim.citations[0], {}, words);
    else if (lines.length) lines.at(-1).marks = renderMarks(claim, link);
    for (const line of lines) line.uncertain = Boolean(claim.warning);
    return own;
  });
  return renderBlocks(joinBlocks(blocks, flow));
}

function renderMarks({ citations, warning }, link) {
  const numbers = citations.map((citation) => {
    const { n, label, quote } = citation;
    return link(citation, { class: "number", "aria-label": `[${n}] ${label}`, title: `${quote}\n\n${label}` }, n);
  });
  // The word joiner keeps the marks on the line of the last word.
  return h("span", { class: "marks" }, "\u2060", numbers, warning && h("span", { class: "badge" }, t(warning)));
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
  // Only a model writes hints. Without one, or after the last step, asking again would give the same sections.
  if (task === "hint" && status === "answered") {
    offers.unshift(renderQuestionButton(t("anotherHint"), () => ask(taskTurn(task, "anotherHint"))));
  }
  return offers.length > 0 && h("div", { class: "suggestions", role: "group", "aria-label": t("suggestions") }, offers);
}

export function renderQuestionButton(question, onclick) {
  return button("starter", onclick, h("span", { dir: directionOf(question) }, renderInline(question)));
}
