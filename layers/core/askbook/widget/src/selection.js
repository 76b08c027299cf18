// Offers "Ask about this" beside text that the reader selects on the page.

import { button, icon } from "./dom.js";

const SELECTION_LIMIT = 5000;
const MARGIN = 8;

export function createSelectionOffer(onAsk) {
  const offer = button("offer", accept, icon("book"), "Ask about this");
  let text, timer;

  function accept() {
    offer.hidden = true;
    onAsk(text);
  }

  function place() {
    text = selectedText();
    const last = text && [...getSelection().getRangeAt(0).getClientRects()].at(-1);
    offer.hidden = !last || last.bottom < 0 || last.top > innerHeight;
    if (offer.hidden) return;
    // Below the selection, since a phone puts its own menu above.
    const { offsetWidth: width, offsetHeight: height } = offer;
    const within = (value, most) => `${Math.max(MARGIN, Math.min(value, most - MARGIN))}px`;
    offer.style.left = within(last.right - width / 2, document.documentElement.clientWidth - width);
    offer.style.top = within(last.bottom + MARGIN, innerHeight - height);
  }

  offer.hidden = true;
  // Pressing the button must not clear the selection.
  offer.addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    timer = setTimeout(place, 150);
  });
  document.addEventListener("scroll", () => text && place(), { capture: true, passive: true });
  return offer;
}

export function selectedText() {
  const selection = getSelection();
  // A selection in a text box or in the widget's shadow root has a collapsed range.
  if (!selection.rangeCount || selection.getRangeAt(0).collapsed) return "";
  if (selection.anchorNode.getRootNode() !== document) return "";
  const text = withTex(selection.getRangeAt(0).cloneContents()) ?? selection.toString();
  return [...text.trim()].slice(0, SELECTION_LIMIT).join("");
}

// KaTeX holds each formula three times, and the book was indexed with its TeX.
function withTex(fragment) {
  const formulas = fragment.querySelectorAll(".katex");
  if (!formulas.length) return null;
  for (const formula of formulas) {
    const tex = formula.querySelector("annotation")?.textContent;
    formula.replaceWith(tex ? `$${tex}$` : "");
  }
  for (const block of fragment.querySelectorAll("p, li, td, th, div, br, h1, h2, h3, h4")) block.after(" ");
  return fragment.textContent;
}
