// Lights a cited quote on a page that is already open, and brings it into view.

import { isThisPage } from "../common/addresses.js";
import { adopt, styleSheet } from "../common/dom.js";
import { findQuote } from "./find.js";
import { READER_INPUT } from "./place.js";

const HIGHLIGHT = "askbook-quote";
const LIT = { backgroundColor: "#ffe680", color: "#1a1a1a" };
// Room for a site's fixed header, and for the launcher.
const MARGIN = 80;
const CHECK_MS = 300;
const SETTLING_MS = 3000;
const WATCH_MS = 60000;
// The browser's own light is turned off: it may be on the same words in another section, or on an earlier citation.
const highlightSheet = styleSheet(
  `::highlight(${HIGHLIGHT}) { background-color: ${LIT.backgroundColor}; color: ${LIT.color} }` +
    "::target-text { background-color: transparent; color: currentColor }",
);
let watcher, mayScroll;
let litFormulas = [];

// Says whether the words are on the page now. A site may draw them late or redraw its code and math, so they are looked
// for again while they are missing. The page is scrolled to them until it settles or the reader takes over.
export function keepLit(url, quote, onShown) {
  let range, words, foundAt;
  mayScroll = true;

  function check() {
    if (!isThisPage(url)) return watcher.abort();
    if (range?.toString() !== words || !words) {
      range = light(url, quote);
      words = range?.toString();
      foundAt = performance.now();
    }
    const isSettling = performance.now() - foundAt < SETTLING_MS || document.readyState !== "complete";
    if (!range || !mayScroll || (!isSettling && hasArea(range))) return;
    reveal(range);
    onShown();
  }

  watcher?.abort();
  const own = (watcher = new AbortController());
  const timer = setInterval(check, CHECK_MS);
  own.signal.addEventListener("abort", () => clearInterval(timer));
  setTimeout(() => own.abort(), WATCH_MS);
  for (const type of READER_INPUT) addEventListener(type, stopScrolling, { capture: true, signal: own.signal });
  check();
  return Boolean(range);
}

export function stopScrolling() {
  mayScroll = false;
}

export function unlight() {
  watcher?.abort();
  clearLight();
}

function clearLight() {
  CSS.highlights?.delete(HIGHLIGHT);
  for (const animation of litFormulas.splice(0)) animation.cancel();
}

function light(url, quote) {
  clearLight();
  const found = CSS.highlights && findQuote(url, quote);
  if (!found) return undefined;
  adopt(document, highlightSheet);
  CSS.highlights.set(HIGHLIGHT, new Highlight(found.range));
  // A highlight colours only text, and a formula may be drawn as SVG. A finished animation leaves its attributes alone.
  litFormulas = found.formulas.map((formula) => formula.animate([LIT, LIT], { fill: "forwards" }));
  return found.range;
}

// Whether a rectangle covers any of the lit words. A long line of code ends where its box clips it.
export function coversQuote(cover) {
  const [range] = CSS.highlights?.get(HIGHLIGHT) ?? [];
  if (!range) return false;
  let { left, right } = cover;
  for (const element of ancestors(range.commonAncestorContainer)) {
    if (element.contains(document.body) || getComputedStyle(element).overflowX === "visible") continue;
    const box = element.getBoundingClientRect();
    [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
  }
  const isUnder = (piece) => Math.min(piece.right, right) - Math.max(piece.left, left) > 1;
  const isLevel = (piece) => piece.bottom > cover.top && piece.top < cover.bottom;
  return [...range.getClientRects()].some((piece) => isUnder(piece) && isLevel(piece));
}

function reveal(range) {
  const around = ancestors(range.startContainer);
  // A quote may start in the summary of a <details>, or above it, and end in the folded part.
  const folds = [...document.querySelectorAll("details")].filter((details) => range.intersectsNode(details));
  const isHidden = !range.endContainer.parentElement.getClientRects().length;
  for (const element of new Set([...around, ...folds])) {
    // A click, since some sites fold their <details> by script and ignore `open`.
    const isFolded = element.localName === "details" && (!element.open || isHidden);
    if (isFolded) element.querySelector("summary")?.click();
    if (isFolded && !element.querySelector("summary")) element.open = true;
    if (!element.getClientRects().length) tabOf(element)?.click();
  }
  if (isInView(range)) return;
  around.find((element) => element.getClientRects().length)?.scrollIntoView({ block: "center", behavior: "instant" });
  // The element may be a listing that is taller than the window.
  const { top, height } = boxInView(range);
  const wanted = Math.max(MARGIN + 1, (visualViewport.height - height) / 2);
  if (height && !isInView(range)) scrollBy({ top: top - wanted, behavior: "instant" });
}

function ancestors(node) {
  const parent = node.parentElement;
  return [...(node instanceof Element ? [node] : []), ...(parent ? ancestors(parent) : [])];
}

function hasArea(range) {
  return range.getClientRects().length > 0;
}

// Whether all of the range is in view, or as much of it as the window can hold.
function isInView(range) {
  const { top, bottom, height } = boxInView(range);
  return height > 0 && top >= MARGIN && (bottom <= visualViewport.height - MARGIN || top < MARGIN + 2);
}

// Measured from the top of what the reader sees. On a phone, a wide page has a window that is larger than the screen.
function boxInView(range) {
  const { top, bottom, height } = range.getBoundingClientRect();
  return { top: top - visualViewport.offsetTop, bottom: bottom - visualViewport.offsetTop, height };
}

// Sites pair tabs with their panels by position: ARIA tabs, or those of MkDocs Material.
function tabOf(panel) {
  const kind = '[role="tabpanel"], .tabbed-block';
  if (!panel.matches(kind)) return null;
  const position = [...panel.parentElement.children].filter((child) => child.matches(kind)).indexOf(panel);
  return panel.parentElement.parentElement.querySelectorAll('[role="tab"], .tabbed-labels label')[position];
}
