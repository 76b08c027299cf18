// The files that a reader can save: a quiz as flashcards, and the chat as Markdown.

import { webUrl } from "../common/addresses.js";
import { h } from "../common/dom.js";

export function saveFile(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type: `${type};charset=utf-8` }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// Tab-separated front and back, in HTML, with the header lines by which Anki knows that.
export function cardsOf({ quiz, citations }, kit) {
  const cards = quiz.map((item) => {
    const choices = (item.choices ?? []).map((choice) => `<li>${htmlOf(choice, kit)}</li>`).join("");
    const sources = cited(item, citations).map(({ quote, label, url }) => {
      const name = webUrl(url) ? `<a href='${escapeHtml(webUrl(url).href)}'>${escapeHtml(label)}</a>` : escapeHtml(label);
      return `<blockquote>${htmlOf(quote, kit)}</blockquote>${name}`;
    });
    const front = htmlOf(item.question, kit) + (choices && `<ul>${choices}</ul>`);
    const caveat = item.support === "unchecked" ? `<div>(${escapeHtml(kit.t("unchecked"))})</div>` : "";
    return `${front}\t${htmlOf(item.answer, kit)}${caveat}${sources.join("")}`;
  });
  return ["#separator:tab", "#html:true", ...cards, ""].join("\n");
}

// Every field starts with a tag, so that a spreadsheet cannot read it as a formula, or Anki as a comment.
function htmlOf(markdown, kit) {
  const inline = (text) =>
    kit.parseInline(text).map(([kind, content]) => {
      if (kind === "math") return `\\(${escapeHtml(content)}\\)`;
      if (kind === "text") return escapeHtml(content);
      return `<${kind}>${kind === "code" ? escapeHtml(content) : inline(content).join("")}</${kind}>`;
    });
  const blocks = kit.parseBlocks(markdown).map(({ kind, lines }) => {
    if (kind === "code") return `<pre>${escapeHtml(lines[0].text)}</pre>`;
    if (kind === "math") return `<div>\\[${escapeHtml(lines[0].text)}\\]</div>`;
    return lines.map(({ text }) => `<div>${inline(text).join("")}</div>`).join("");
  });
  return blocks.join("");
}

function escapeHtml(text) {
  return text.replace(/[&<>"'\t\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markdownOf(turns, kit) {
  const parts = turns
    .filter((turn) => turn.answer)
    .flatMap(({ question, selection, answer }) => [
      `## ${escapeMarkdown(question)}`,
      selection && quoted(escapeMarkdown(selection.text)),
      ...replyOf(answer, kit),
    ]);
  return `${[`# ${escapeMarkdown(kit.t("title"))}`, ...parts].filter(Boolean).join("\n\n")}\n`;
}

function replyOf({ status, notice, small_talk, closest, claims, citations, quiz, related }, { t }) {
  const linkTo = (text, url) => (webUrl(url) ? `[${text}](<${webUrl(url).href}>)` : text);
  const marks = (claim) => cited(claim, citations).map(({ n, url }) => linkTo(`\\[${n}\\]`, url)).join(" ");
  // A mark on the last line of a listing, formula or table would break it.
  const marked = (text, after) => `${withoutHtml(text)}${/(```|~~~|\$\$|\|)\s*$/.test(text) ? "\n\n" : " "}${after}`;
  const caveats = (claim) => [
    claim.kind === "worked" && t("worked", { place: cited(claim, citations).map(({ n }) => `\\[${n}\\]`).join(" ") }),
    claim.uncertain ? t("doubtful") : claim.support === "unchecked" && status !== "quoted" && t("unchecked"),
  ];
  const endOf = (claim) => [marks(claim), ...caveats(claim).filter(Boolean).map((caveat) => `(${caveat})`)].join(" ");
  const written = claims.map((claim) => marked(claim.text, endOf(claim)));
  const asked = quiz.flatMap((item) => [
    withoutHtml(item.question),
    (item.choices ?? []).map((choice) => `- ${withoutHtml(choice)}`).join("\n"),
    marked(`${t("quizAnswer")} ${item.answer}`, endOf(item)),
  ]);
  return [
    status === "not_found" && !small_talk && t("notFound"),
    closest && t("closest"),
    notice && withoutHtml(notice),
    ...(quiz.length ? asked : written),
    ...citations.map(({ n, label, url, quote }) => `\\[${n}\\] ${linkTo(escapeMarkdown(label), url)}\n\n${quoted(withoutHtml(quote))}`),
    related.map(({ label, url }) => `- ${linkTo(escapeMarkdown(label), url)}`).join("\n"),
  ];
}

function cited(claim, citations) {
  return citations.filter(({ n }) => claim.citations.includes(n));
}

function quoted(text) {
  return text.replace(/^/gm, "> ");
}

// For plain text, on one line.
function escapeMarkdown(text) {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&#|~]/g, "\\$&");
}

// The widget shows tags and links in a claim as text, but other readers of Markdown would obey them.
function withoutHtml(markdown) {
  const codeOrMath = /(`+)[^]*?\1(?!`)|\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)/;
  const pattern = new RegExp(`${codeOrMath.source}|(<|\\](?=\\())`, "g");
  return markdown.replace(pattern, (found, _, markup) => (markup ? `\\${markup}` : found));
}
