// Lights a cited quote on a page that is already open, and brings it into view.

import { styleSheet } from "./dom.js";
import { findQuote, sectionOf } from "./find.js";

const NAME = "askbook-quote";
const LIT = "{ background-color: #ffe680; color: #1a1a1a }";
const UNLIT = "{ background-color: transparent; color: currentColor }";
let sheet;

// Says whether the words were found.
export function lightQuote(url) {
  const found = CSS.highlights && findQuote(url);
  if (!found) return false;
  sheet ??= styleSheet("");
  // The browser lights the first such words on the page, even outside the cited section.
  sheet.replaceSync(`::highlight(${NAME}) ${LIT} ::target-text ${found.isFirst ? LIT : UNLIT}`);
  if (!document.adoptedStyleSheets.includes(sheet))
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  CSS.highlights.set(NAME, new Highlight(found.range));
  reveal(found.range);
  return true;
}

// The share of the lit words, from 0 to 1, that a rectangle covers.
export function shareCovered({ left, right, top, bottom }) {
  const pieces = [...(CSS.highlights?.get(NAME) ?? [])].flatMap((range) => [...range.getClientRects()]);
  const sum = (widthOf) => pieces.reduce((total, piece) => total + widthOf(piece), 0);
  const overlap = (piece) => Math.max(0, Math.min(piece.right, right) - Math.max(piece.left, left));
  return (
    sum((piece) => (piece.bottom > top && piece.top < bottom ? overlap(piece) : 0)) / sum(({ width }) => width) || 0
  );
}

// For when the words are no longer on the page. Says whether the section is.
export function showSection(url) {
  CSS.highlights?.delete(NAME);
  sectionOf(url)?.scrollIntoView();
  return Boolean(sectionOf(url));
}

function reveal(range) {
  let target = range.startContainer.parentElement;
  for (let element = target; element; element = element.parentElement) {
    if (element.localName === "details") element.open = true;
    if (!element.getClientRects().length) tabOf(element)?.click();
  }
  while (target.parentElement && !target.getClientRects().length) target = target.parentElement;
  if (isInView(range)) return;
  target.scrollIntoView({ block: "center", behavior: "instant" });
  // The element may be a listing that is taller than the window.
  const { top, height } = range.getBoundingClientRect();
  if (height && !isInView(range)) scrollBy({ top: top - innerHeight / 4, behavior: "instant" });
}

// Clear of a site's fixed header, and with at least its first lines showing.
function isInView(range) {
  const { top, height } = range.getBoundingClientRect();
  return top >= 80 && top + Math.min(height, innerHeight / 2) < innerHeight;
}

// Sites pair tabs with their panels by position: ARIA tabs, or those of MkDocs Material.
function tabOf(panel) {
  const kind = '[role="tabpanel"], .tabbed-block';
  if (!panel.matches(kind)) return null;
  const position = [...panel.parentElement.children].filter((child) => child.matches(kind)).indexOf(panel);
  return panel.parentElement.parentElement.querySelectorAll('[role="tab"], .tabbed-labels label')[position];
}
