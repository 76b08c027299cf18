// Finds a citation on the page: the words that its `#section:~:text=[prefix-,]start[,end]` link names, and its formulas.

import { decode } from "../common/addresses.js";
import { parseBlocks, parseInline } from "../markdown/parse.js";
import { findFormula } from "./formulas.js";

// White space, combining marks, invisible format characters and the Arabic stretching stroke.
const IGNORED = /[\s\p{M}\p{Cf}\u0640]/gu;

export function sectionOf(url) {
  return document.getElementById(decode(url.hash.slice(1).split(":~:")[0]));
}

// Gives { range, formulas }, or null. A link cannot name a formula, so those are found by the TeX in the `quote`.
export function findQuote(url, quote = "") {
  const section = sectionOf(url);
  const page = readPage(section, "rp, rt");
  // An edition that an earlier release published has ruby readings in its quotes.
  const words = findWords(page, url) ?? (document.querySelector("rt") && findWords(readPage(section, "rp"), url));
  const { formulas, hasWords } = formulasIn(quote);
  const drawn = formulas.map((tex) => findTex(tex, page, words, section)).filter(Boolean);
  // The link to a formula alone names the words beside it. Those are lit only if the formula is not found.
  const ranges = [(hasWords || !drawn.length) && words, ...drawn.map(({ range }) => range)].filter(Boolean);
  if (!ranges.length) return null;
  const range = ranges[0].cloneRange();
  for (const other of ranges) {
    if (other.compareBoundaryPoints(Range.START_TO_START, range) < 0) range.setStart(other.startContainer, other.startOffset);
    if (other.compareBoundaryPoints(Range.END_TO_END, range) > 0) range.setEnd(other.endContainer, other.endOffset);
  }
  return { range, formulas: drawn.flatMap(({ element }) => element ?? []) };
}

// The formulas that stand on a line of their own. Those inside a sentence are lit with its words.
function formulasIn(quote) {
  const blocks = parseBlocks(quote).map(({ kind, lines: [{ text }] }) => {
    if (kind === "math") return text;
    const parts = parseInline(text).filter(([part, content]) => part !== "text" || /[\p{L}\p{N}]/u.test(content));
    return kind === "paragraph" && parts.length === 1 && parts[0][0] === "math" && parts[0][1];
  });
  return { formulas: blocks.filter(Boolean), hasWords: !blocks.every(Boolean) };
}

// The link's words usually lead up to the formula, but follow it when it opens its passage.
function findTex(tex, page, words, section) {
  const element = (words && findFormula(tex, words.startContainer)) ?? findFormula(tex, section ?? document.body);
  if (element) {
    const range = new Range();
    range.selectNodeContents(element);
    return { element, range };
  }
  // Until the site's script has drawn it, the formula stands in the page as TeX.
  const at = page.text.indexOf(fold(tex), page.sectionAt);
  return at >= 0 && { range: rangeOf(page, at, at + fold(tex).length) };
}

// The same words may stand earlier on the page, so the cited section is searched first.
function findWords(page, url) {
  const terms = (url.hash.split(":~:text=")[1]?.split(",") ?? []).filter((term) => !term.startsWith("-"));
  if (terms[0]?.endsWith("-")) terms[0] = terms[0].slice(0, -1);
  else terms.unshift("");
  const [prefix, start, end] = terms.map((term) => fold(decode(term)));
  if (!start) return null;
  const found = Math.max(...[page.sectionAt, 0].map((from) => page.text.indexOf(prefix + start, from)));
  const startAt = found + prefix.length;
  const endAt = end ? page.text.indexOf(end, startAt + start.length) : startAt;
  return found < 0 || endAt < 0 ? null : rangeOf(page, startAt, endAt + (end || start).length);
}

function rangeOf({ pieces }, start, end) {
  const range = new Range();
  const [from, to] = [start, end - 1].map((index) => locate(pieces, index));
  range.setStart(from.node, from.start);
  range.setEnd(to.node, to.end);
  return range;
}

// Evens out what a page and its source may write differently: spacing, marks, composed letters, case and quotes.
function fold(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replaceAll("ς", "σ");
}

// The page's folded text, without the elements that match `skipped`, and the text node behind each piece of it.
function readPage(section, skipped) {
  const isProse = (node) =>
    node.matches?.(`script, style, noscript, ${skipped}`) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, isProse);
  const page = { text: "", pieces: [], sectionAt: 0 };
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node === section) page.sectionAt = page.text.length;
    if (node.nodeType !== Node.TEXT_NODE) continue;
    page.pieces.push({ node, at: page.text.length });
    page.text += fold(node.data);
  }
  return page;
}

// Maps an index in the folded text back to its text node, and to the letter there with its marks.
function locate(pieces, index) {
  const { node, at } = pieces.findLast((piece) => piece.at <= index);
  let seen = at;
  for (const { 0: letter, index: start } of node.data.matchAll(/.\p{M}*/gsu)) {
    seen += fold(letter).length;
    if (seen > index) return { node, start, end: start + letter.length };
  }
}
