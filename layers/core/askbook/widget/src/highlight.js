// Lights the words that a `#section:~:text=start,end` link names, on a page that is already open.

import { styleSheet } from "./dom.js";

const NAME = "askbook-quote";
let sheet;

// Says whether the words were found.
export function lightQuote(url, scroll) {
  const directive = url.hash.split(":~:text=")[1];
  const range = directive && CSS.highlights && findRange(directive.split(",").map(decode), sectionOf(url));
  if (!range) return false;
  if (!sheet) {
    sheet = styleSheet(`::highlight(${NAME}) { background-color: #ffe680; color: #1a1a1a }`);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
  CSS.highlights.set(NAME, new Highlight(range));
  if (scroll) reveal(range);
  return true;
}

// For when the words are no longer on the page. Says whether the section is.
export function showSection(url) {
  CSS.highlights?.delete(NAME);
  sectionOf(url)?.scrollIntoView();
  return Boolean(sectionOf(url));
}

function sectionOf(url) {
  return document.getElementById(decode(url.hash.slice(1).split(":~:")[0]));
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// The same words may stand earlier on the page, so the section is searched first.
function findRange(terms, section) {
  const [start, end] = terms.map(fold);
  const { text, pieces, sectionAt } = readPage(section);
  const from = [text.indexOf(start, sectionAt), text.indexOf(start)].find((index) => index >= 0);
  if (!start || from === undefined) return null;
  const endAt = end ? text.indexOf(end, from + start.length) : from;
  if (endAt < 0) return null;
  const range = new Range();
  const [lastNode, lastOffset] = locate(pieces, endAt + (end || start).length - 1);
  range.setStart(...locate(pieces, from));
  range.setEnd(lastNode, lastOffset + 1);
  return range;
}

// Drops white space, and evens out case and quotation marks; every other character keeps a length of one.
function fold(text) {
  return text
    .replace(/[\s\u00ad\u200b]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

function readPage(section) {
  const isProse = (node) =>
    /^(script|style|noscript)$/.test(node.localName) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT;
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

// The text node and offset of a character of the folded page.
function locate(pieces, index) {
  const { node, at } = pieces.findLast((piece) => piece.at <= index);
  let offset = 0;
  for (let seen = at; seen <= index; offset++) seen += fold(node.data[offset]).length;
  return [node, offset - 1];
}

function reveal(range) {
  let target = range.startContainer.parentElement;
  for (let element = target; element; element = element.parentElement) {
    if (element.localName === "details") element.open = true;
    if (!element.getClientRects().length) tabOf(element)?.click();
  }
  while (target.parentElement && !target.getClientRects().length) target = target.parentElement;
  target.scrollIntoView({ block: "center", behavior: "instant" });
  // The element may be a listing that is taller than the window.
  const { top, height } = range.getBoundingClientRect();
  if (height && (top < 80 || top + height > innerHeight)) scrollBy({ top: top - innerHeight / 4, behavior: "instant" });
}

// Sites pair tabs with their panels by position: ARIA tabs, or those of MkDocs Material.
function tabOf(panel) {
  const kind = '[role="tabpanel"], .tabbed-block';
  if (!panel.matches(kind)) return null;
  const position = [...panel.parentElement.children].filter((child) => child.matches(kind)).indexOf(panel);
  return panel.parentElement.parentElement.querySelectorAll('[role="tab"], .tabbed-labels label')[position];
}
