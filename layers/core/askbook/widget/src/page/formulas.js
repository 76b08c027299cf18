// Reads the formulas that a site has drawn.

// KaTeX, MathJax 3 and later, MathJax 2, and plain MathML.
export const FORMULA = ".katex, mjx-container, [id^=MathJax-Element-][id$=-Frame], math";
const DISPLAYED = '.katex-display, .MathJax_Display, [display="true"], [display="block"]';

// Null or undefined if the page keeps no TeX, as on VitePress.
export function texOf(formula) {
  return (
    formula.querySelector('annotation[encoding*="tex" i], annotation:not([encoding])')?.textContent ??
    window.MathJax?.startup?.document?.getMathItemsWithin?.([formula.parentElement])
      .find(({ typesetRoot }) => typesetRoot === formula)?.math ??
    document.getElementById(formula.id.replace(/-Frame$/, ""))?.text ??
    formula.getAttribute("alttext")
  );
}

// The formula's symbols in reading order, from its MathML.
export function symbolsOf(formula) {
  return (formula.querySelector("math") ?? formula).textContent;
}

// The first formula after the node `from` that was drawn from this TeX.
export function findFormula(tex, from) {
  const isAfter = (formula) => from.compareDocumentPosition(formula) & Node.DOCUMENT_POSITION_FOLLOWING;
  const formulas = [...document.querySelectorAll(FORMULA)].filter((one) => isAfter(one) && !one.parentElement.closest(FORMULA));
  return (
    formulas.find((formula) => withoutSpacing(texOf(formula) ?? "") === withoutSpacing(tex)) ??
    formulas.find((formula) => !texOf(formula) && formula.closest(DISPLAYED) && hasSymbols(formula, tex))
  );
}

// Generators space the same TeX differently.
function withoutSpacing(tex) {
  return tex.replace(/\\?[\s,]|[{}]/g, "");
}

// Whether the formula shows each plain letter and digit of the TeX, as many times.
function hasSymbols(formula, tex) {
  const shown = [...symbolsOf(formula).normalize("NFKD")];
  const wanted = tex.replace(/\\(begin|end)\{.*?\}|\\[a-z]+/gi, "").match(/[a-z\d]/gi) ?? [];
  return wanted.every((symbol) => shown.includes(symbol) && shown.splice(shown.indexOf(symbol), 1));
}
