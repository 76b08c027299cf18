// The button, and the panel that it opens: beside the text on a wide screen, over it on a tablet, in its place on a phone.

import { button, fillWith, h, icon, iconButton, isComposing, setLabel } from "../common/dom.js";
import { tab } from "../common/storage.js";
import { localize, t } from "../common/strings.js";
import { coversQuote, stopScrolling } from "../page/highlight.js";
import { createLayout } from "../page/layout.js";
import { createLinks } from "../page/links.js";
import { readSelection } from "../page/selection.js";
import { createChat } from "./chat.js";

const phone = matchMedia("(max-width: 560px), (max-height: 440px)");
const onApple = /Mac|iPhone|iPad/.test(navigator.platform);
const SITE_CONTROLS = 'input, textarea, select, [contenteditable], dialog, [role="dialog"], [aria-expanded="true"]';

export function createPanel(services) {
  const { config, book } = services;
  // askbook's own pages can be narrower than a site's, and are often in a frame.
  const wide = matchMedia(`(min-width: ${config.host ? 720 : 1000}px)`);
  const links = createLinks(book, { host: config.host, makeWay: makeWayForBook, onLeave: () => chat.onLeave() });
  const chat = createChat(services, links.link);
  const layout = createLayout(config.position);
  const launcher = createLauncher(config, () => open());
  const title = h("h2", { id: "title" });
  const newChat = button("quiet", chat.startAgain);
  const closeButton = iconButton("close", "", close);
  const header = h("div", { class: "header" }, icon("book"), title, chat.saveButton, newChat, closeButton);
  const dialog = h("dialog", { class: "panel", "aria-labelledby": "title" }, header, chat.elements);
  const host = () => dialog.getRootNode().host;
  let path = location.pathname;
  let opener;

  function show() {
    dialog.classList.toggle("full", phone.matches);
    // Unlike show(), the attribute leaves the focus where it is.
    if (phone.matches) dialog.showModal();
    else dialog.open = true;
    launcher.hidden = true;
    tab.set("open", true);
    arrange();
    chat.shown();
  }

  function open(selection) {
    // Or a citation that is still settling would close the panel again.
    stopScrolling();
    if (!dialog.open) {
      opener = document.activeElement;
      show();
    }
    chat.focus(selection);
  }

  function hide() {
    dialog.close();
    if (host().previousElementSibling) document.body.prepend(host());
    launcher.hidden = false;
    tab.set("open", false);
    arrange();
  }

  function close() {
    if (!dialog.open) return;
    hide();
    const fromPage = opener?.isConnected && opener !== document.body && opener !== host();
    (fromPage ? opener : launcher).focus({ preventScroll: true });
  }

  function arrange() {
    const isDocked = config.layout === "beside" && wide.matches && !phone.matches;
    dialog.classList.toggle("docked", isDocked);
    layout.reserve(dialog.open && isDocked ? dialog.offsetWidth : 0);
    if (!dialog.open) layout.placeLauncher(launcher);
  }

  function pageChanged() {
    arrange();
    if (dialog.open && path !== location.pathname) chat.pageChanged();
    path = location.pathname;
  }

  // Close the panel if it hides any of the cited sentence.
  function makeWayForBook() {
    if (dialog.open && (phone.matches || coversQuote(dialog.getBoundingClientRect()))) hide();
  }

  function restore() {
    chat.load();
    const wanted = tab.get("open") && !phone.matches;
    if (wanted && !dialog.open) {
      // Last in the page, or the browser would match a link's text directive in the chat's own copy of the quote.
      document.body.append(host());
      show();
    } else if (!wanted && dialog.open) hide();
    else arrange();
    links.arrive();
  }

  function onShortcut(event) {
    if (!isShortcut(event, config.shortcut)) return;
    event.preventDefault();
    if (dialog.matches(":focus-within")) close();
    else open(readSelection());
  }

  // After a citation is followed the focus is on the page, where Escape may be meant for the site's own search or menu.
  function onPageKey(event) {
    if (event.key === "Escape" && !event.composedPath()[0].closest?.(SITE_CONTROLS) && dialog.open) {
      if (event.target !== host()) hide();
    }
  }

  localize(() => {
    title.textContent = t("title");
    fillWith(newChat, icon("plus"), t("newChat"));
    setLabel(closeButton, t("close"));
  });
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && close());
  dialog.addEventListener("cancel", close);
  document.addEventListener("keydown", onShortcut, true);
  document.addEventListener("keydown", onPageKey, true);
  addEventListener("pageshow", (event) => event.persisted && restore());
  wide.addEventListener("change", arrange);
  phone.addEventListener("change", () => {
    if (!dialog.open) return;
    dialog.close();
    show();
  });

  return { ask: chat.ask, close, dialog, launcher, light: links.light, open, pageChanged, restore };
}

function createLauncher({ shortcut }, onclick) {
  const launcher = button("launcher", onclick);
  const key = shortcut !== "none" && shortcut.toUpperCase();
  launcher.setAttribute("aria-haspopup", "dialog");
  if (key) launcher.setAttribute("aria-keyshortcuts", `${onApple ? "Meta" : "Control"}+${key}`);
  localize(() => {
    launcher.replaceChildren(icon("book"), t("title"));
    if (key) launcher.title = `${t("title")} (${onApple ? "⌘" : "Ctrl+"}${key})`;
  });
  return launcher;
}

// An editor on the page keeps Ctrl+I for italics. A Russian or Arabic keyboard types no "i", so the key's position counts.
function isShortcut(event, key) {
  const held = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
  const typed = /^[ -~]+$/.test(event.key) ? event.key : event.code?.replace("Key", "");
  return held && [event.key, typed].some((name) => name?.toLowerCase() === key) && !event.target.isContentEditable;
}
