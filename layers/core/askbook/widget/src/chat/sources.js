// Draws citations: the book's words, under the name of their section.

import { h } from "../common/dom.js";
import { t } from "../common/strings.js";
import { directionOf, renderInline, renderMarkdown } from "../markdown/render.js";

// A longer list of sources would crowd out the answer, so it is folded.
const UNFOLDED = 3;

export function sectionName(label) {
  return label.replace(/^Source: /, "");
}

// "Section 4.5" for "Source: Chapter 4, Section 4.5 - Tuning". A place with no number keeps its whole name.
export function shortName(label) {
  const number = sectionName(label).split(" - ")[0].split(", ").at(-1);
  return /\p{N}/u.test(number) ? number : sectionName(label);
}

export function renderLabel(citation, link) {
  const { label } = citation;
  const name = sectionName(label);
  const words = h("bdi", { dir: directionOf(name) }, renderInline(name));
  return link(citation, { class: "label" }, name !== label && `${t("source")} `, words);
}

export function renderSectionLinks(sections, link) {
  const items = sections.map(({ label, url }) => {
    const name = sectionName(label);
    return h("li", {}, link({ url }, { dir: directionOf(name) }, renderInline(name)));
  });
  return items.length > 0 && h("ul", { class: "sections" }, items);
}

export function renderSources(citations, link) {
  if (!citations.length) return false;
  const sections = groupConsecutive(citations, ({ label }) => label).map((group) =>
    h(
      "li",
      {},
      renderLabel(group[0], link),
      group.map(({ n, quote, url }) => {
        const words = h("blockquote", { class: "content" }, renderMarkdown(quote, { plain: true }));
        return link({ url, quote }, { class: "source" }, h("span", { class: "number" }, n), words);
      }),
    ),
  );
  const list = h("ul", { class: "sources", "aria-label": t("sources") }, sections);
  if (citations.length <= UNFOLDED) return list;
  return h("details", {}, h("summary", {}, `${t("sources")} (${citations.length})`), list);
}

// Groups consecutive items that have the same key.
export function groupConsecutive(items, keyOf) {
  const groups = [];
  for (const item of items) {
    if (groups.length && keyOf(groups.at(-1)[0]) === keyOf(item)) groups.at(-1).push(item);
    else groups.push([item]);
  }
  return groups;
}
