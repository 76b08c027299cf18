// Draws what a page of /read holds only as text or as an address: formulas, diagrams, pictures and a PDF's sheets.

const NEAR = { rootMargin: "400px" };
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let katex, mermaid, lastPage;
let diagrams = 0;

export function drawPage(page, signedFetch) {
  const inView = new Set();
  let isDrawing;

  // One at a time and the nearest first, so that a reader who scrolls through a long PDF asks for few of its sheets.
  async function drawSheets() {
    const distance = (sheet) => Math.abs(sheet.getBoundingClientRect().top + sheet.offsetHeight / 2 - innerHeight / 2);
    if (isDrawing) return;
    isDrawing = true;
    while (inView.size && !signal.aborted) {
      const sheet = [...inView].reduce((one, other) => (distance(other) < distance(one) ? other : one));
      own.unobserve(sheet);
      inView.delete(sheet);
      const address = `${page.dataset.address}&sheet=${sheet.id.replace("page=", "")}`;
      const drawn = await signedFetch(address).then((response) => response.json()).catch(() => ({}));
      // A sheet that cannot be drawn keeps its text.
      if (drawn.picture) await showSheet(sheet, drawn);
      else sheet.classList.add("drawn");
      for (let number = sheet.parentElement.children.length + 1; number <= drawn.sheets; number++) {
        own.observe(sheet.parentElement.appendChild(make("section", { className: "sheet", id: `page=${number}` })));
      }
    }
    isDrawing = false;
  }

  async function fetchPicture(picture) {
    own.unobserve(picture);
    const response = await signedFetch(picture.dataset.src).catch(() => undefined);
    if (!response?.ok) return;
    picture.onload = () => URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(await response.blob());
  }

  lastPage?.abort();
  const { signal } = (lastPage = new AbortController());
  const own = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (target.matches(".sheet")) inView[isIntersecting ? "add" : "delete"](target);
      else if (isIntersecting) fetchPicture(target);
    }
    drawSheets();
  }, NEAR);
  signal.onabort = () => own.disconnect();
  for (const printed of page.querySelectorAll(".printed")) keepPlace(printed, signal);
  for (const element of page.querySelectorAll(".sheet, img[data-src]")) own.observe(element);
  drawFormulas([...page.querySelectorAll(".math")].filter((formula) => !formula.closest(".sheet")));
  for (const listing of page.querySelectorAll('pre[data-language="mermaid"]')) drawDiagram(listing);
}

// Sheets grow and shrink with the room that they have, which would carry the reader many sheets away.
function keepPlace(printed, signal) {
  let width = printed.offsetWidth;
  let passed;

  function note() {
    const { top, height } = printed.getBoundingClientRect();
    if (printed.offsetWidth === width) passed = (innerHeight / 2 - top) / height;
  }

  function restore() {
    const { top, height } = printed.getBoundingClientRect();
    if (printed.offsetWidth !== width && scrollY && passed) scrollBy(0, top + passed * height - innerHeight / 2);
    width = printed.offsetWidth;
    note();
  }

  addEventListener("scroll", note, { signal, passive: true });
  new ResizeObserver(restore).observe(printed);
}

async function showSheet(sheet, { picture: src, words }) {
  const picture = make("img", { src, alt: "" });
  await picture.decode();
  const { style } = sheet.parentElement;
  sheet.classList.add("drawn");
  // The words of a scan have no places, and stay under its picture.
  if (words.length) sheet.replaceChildren(picture, make("div", { className: "words" }));
  else sheet.prepend(picture);
  if (!style.getPropertyValue("--ratio")) {
    const { top } = sheet.getBoundingClientRect();
    style.setProperty("--ratio", picture.naturalHeight / picture.naturalWidth);
    scrollBy(0, sheet.getBoundingClientRect().top - top);
  }
  const spans = words.map(([textContent, left, top, , height]) => {
    const span = sheet.lastChild.appendChild(make("span", { textContent }));
    span.style.cssText = `left: ${left * 100}cqw; top: ${top * 100}cqw; font-size: ${height * 100}cqw`;
    return span;
  });
  // Each word is stretched over its print, and over the space up to the next word on its line.
  const natural = spans.map((span) => span.getBoundingClientRect().width / sheet.offsetWidth);
  words.forEach(([, left, top, width, height], at) => {
    const [, nextLeft, nextTop] = words[at + 1] ?? [];
    const gap = Math.abs(nextTop - top) < height / 2 && nextLeft - left - width;
    spans[at].style.scale = `${(width + (gap > 0 && gap < 2 * height ? gap : 0)) / (natural[at] || 1)} 1`;
  });
}

async function drawFormulas(formulas) {
  if (!formulas.length) return;
  katex ??= import("./math.js").then(({ katex: library, styles }) => {
    document.head.prepend(make("style", { textContent: styles.replaceAll("url(", "url(/widget/") }));
    return library;
  });
  const { render } = await katex;
  for (const formula of formulas) {
    const options = { displayMode: formula.matches("div"), strict: false, throwOnError: false, errorColor: "inherit" };
    render(formula.textContent, formula, options);
  }
}

// The diagram is shown as a picture, in which nothing can run. Its source is folded under it, since answers quote that.
async function drawDiagram(listing) {
  mermaid ??= new Promise((onload) => document.head.append(make("script", { src: "/widget/mermaid.js", onload }))).then(() =>
    window.mermaid.initialize({ startOnLoad: false, securityLevel: "strict", htmlLabels: false, suppressErrorRendering: true }),
  );
  await mermaid;
  const { svg } = await window.mermaid.render(`askbook-diagram-${diagrams++}`, listing.textContent).catch(() => ({}));
  if (!svg) return;
  const drawing = new DOMParser().parseFromString(svg, "text/html").querySelector("svg");
  for (const side of ["width", "height"]) drawing.setAttribute(side, drawing.viewBox.baseVal[side]);
  const src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`;
  const [box, fold] = [listing.parentElement, make("details")];
  box.replaceWith(make("img", { src, alt: "" }), fold);
  fold.append(make("summary", { textContent: "Mermaid" }), box);
}
