// Draws the figures that an answer cites. A click shows one at its full size.

import { button, h, iconButton } from "../common/dom.js";
import { t } from "../common/strings.js";
import { renderMarkdown } from "../markdown/render.js";

// `load` gives a figure's picture as a data: URL. An <img> could not fetch it itself, since it sends no sign-in.
export function renderFigures({ citations, claims }, load) {
  const figures = new Map(citations.filter(({ figure }) => figure).map(({ figure }) => [figure.url, figure]));
  return [...figures.values()].map(({ url, caption }) => {
    const image = h("img", { alt: caption });
    const frame = button("frame", () => enlarge(element, image, caption), image);
    // A caption that the answer has just quoted is not repeated.
    const isQuoted = claims.some(({ text }) => text.includes(caption));
    const element = h("figure", { class: "figure", hidden: "" }, frame, !isQuoted && renderCaption(caption));
    frame.setAttribute("aria-haspopup", "dialog");
    image.onload = () => (element.hidden = false);
    // It stays hidden if the book no longer shows it.
    load(url).then(
      (source) => (image.src = source),
      () => {},
    );
    return element;
  });
}

function renderCaption(caption) {
  return h("figcaption", { class: "content" }, renderMarkdown(caption));
}

function enlarge(holder, image, caption) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    {
      class: "enlarged",
      "aria-label": caption,
      onclick: close,
      onclose: () => dialog.remove(),
      // Escape would close the panel too.
      onkeydown: (event) => event.stopPropagation(),
    },
    iconButton("close", t("close"), close),
    h("figure", { tabindex: 0 }, image.cloneNode(), renderCaption(caption)),
  );
  holder.append(dialog);
  dialog.showModal();
}
