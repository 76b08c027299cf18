// Reads the text that the reader selects on the page, and offers "Ask about this" beside it.

import { button, icon } from "../common/dom.js";
import { localize, t } from "../common/strings.js";
import { FORMULA, symbolsOf, texOf } from "./formulas.js";

const OFFER_GAP = 8;
const SELECTION_LIMIT = 5000;

export function createSelectionOffer(onAsk) {
  const offer = button("offer", accept);
  let selection, timer;
  let isDragging = false;

  function accept() {
    const accepted = selection;
    selection = undefined;
    offer.hidden = true;
    onAsk(accepted);
  }

  // Puts the offer at the last selected line that is in the window.
  function place() {
    const pieces = selection && getSelection().rangeCount ? [...getSelection().getRangeAt(0).getClientRects()] : [];
    const last = pieces.findLast(({ top, bottom, width }) => width && bottom > 0 && top < innerHeight);
    offer.hidden = !last;
    if (offer.hidden) return;
    // Below the selection, since a phone puts its own menu above.
    const { offsetWidth: width, offsetHeight: height } = offer;
    const view = visualViewport;
    const within = (value, start, room) => `${Math.max(start + OFFER_GAP, Math.min(value, start + room - OFFER_GAP))}px`;
    offer.style.left = within(last.right - width / 2, view.offsetLeft, view.width - width);
    offer.style.top = within(last.bottom + OFFER_GAP, view.offsetTop, view.height - height);
  }

  // A button that appeared under the mouse during a drag would end the selection there.
  function refresh() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      selection = isDragging ? undefined : readSelection();
      place();
    }, 150);
  }

  offer.hidden = true;
  localize(() => offer.replaceChildren(icon("book"), t("askAbout")));
  // Pressing the button must not clear the selection.
  offer.addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("selectionchange", refresh);
  addEventListener("mousedown", (event) => (isDragging = !event.button && !event.composedPath().includes(offer)), true);
  for (const type of ["mouseup", "dragend", "contextmenu"]) {
    addEventListener(type, () => isDragging && ((isDragging = false), refresh()), true);
  }
  document.addEventListener("scroll", () => selection && place(), { capture: true, passive: true });
  return offer;
}

// Gives { text, isCode }, or undefined. A formula is read as its TeX, as in the index, and not as the glyphs that draw it.
export function readSelection() {
  const selection = getSelection();
  // A selection in a text box or in the widget's shadow root has a collapsed range.
  if (!selection.rangeCount || selection.anchorNode.getRootNode() !== document) return undefined;
  const range = selection.getRangeAt(0);
  if (range.collapsed) return undefined;
  const around = range.commonAncestorContainer;
  const element = around.closest ? around : around.parentElement;
  const enclosing = element.closest(".katex, mjx-container, [id$=-Frame]") ?? element.closest(FORMULA);
  const needsWalk = [...element.querySelectorAll(`${FORMULA}, rt`)].some((node) => range.intersectsNode(node));
  const whole = enclosing?.matches(FORMULA) ? enclosing : needsWalk && element;
  const text = (whole ? textOf(whole, range) : selection.toString()).trim();
  if (!text) return undefined;
  return { text: [...text].slice(0, SELECTION_LIMIT).join(""), isCode: Boolean(element.closest("pre, code")) };
}

// A formula counts whole, however little of it the mouse crossed.
function textOf(node, range) {
  if (!range.intersectsNode(node)) return "";
  if (node.nodeType === Node.TEXT_NODE) {
    const start = node === range.startContainer ? range.startOffset : 0;
    const text = node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
    return node.parentElement.closest("pre") ? text : text.replace(/\s+/g, " ");
  }
  if (node.nodeType !== Node.ELEMENT_NODE || node.localName === "rt") return "";
  if (node.localName === "br") return "\n";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const text = node.matches(FORMULA) ? formulaText(node) : [...node.childNodes].map((child) => textOf(child, range)).join("");
  return /^(inline|ruby|contents|math)/.test(display) || text.endsWith("\n") ? text : `${text}\n`;
}

function formulaText(formula) {
  const tex = texOf(formula)?.trim();
  return tex ? `$${tex}$` : symbolsOf(formula);
}
