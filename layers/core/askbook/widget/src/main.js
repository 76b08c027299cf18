// Starts the widget from the script tag that loaded it.

import { createPanel } from "./chat/panel.js";
import { createApi } from "./client/api.js";
import { createBook } from "./client/book.js";
import { createCredentials } from "./client/credentials.js";
import { serveAssetsFrom } from "./common/assets.js";
import { h, styleSheet } from "./common/dom.js";
import { followLanguage } from "./common/strings.js";
import { readConfig } from "./config.js";
import { followViewport } from "./page/layout.js";
import { createSelectionOffer } from "./page/selection.js";
import { followTheme } from "./page/theme.js";
import { watchPage } from "./page/watch.js";
import baseStyles from "../styles/base.css";
import panelStyles from "../styles/panel.css";
import answerStyles from "../styles/answer.css";
import contentStyles from "../styles/content.css";

const TAG = "askbook-widget";

// Resolves to the panel.
async function mount(config, credentials) {
  const isParsing = document.readyState === "loading";
  if (isParsing) await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  const host = document.createElement(TAG);
  const shadow = host.attachShadow({ mode: "open" });
  const root = shadow.appendChild(h("div", { class: `root ${config.position}` }));
  shadow.adoptedStyleSheets = [baseStyles, panelStyles, answerStyles, contentStyles].map(styleSheet);
  serveAssetsFrom(config.api, shadow);
  await followLanguage(root, config);

  const api = createApi(config, credentials);
  const panel = createPanel({ config, credentials, api, book: createBook(api, config) });
  root.append(panel.launcher, createSelectionOffer(panel.open), panel.dialog);
  // The shadow root hides the text box from the site, which would take typing for its own shortcuts.
  for (const type of ["keydown", "keypress", "keyup"]) panel.dialog.addEventListener(type, (e) => e.stopPropagation());
  keepOnPage(host);
  followTheme(root, config);
  const fitViewport = followViewport(root);
  panel.restore();
  watchPage(() => {
    fitViewport();
    panel.pageChanged();
    const question = takeLinkedQuestion();
    if (question !== null) ask(panel, question);
  });
  return panel;
}

function ask(panel, question, { selected_text: text, task, scope } = {}) {
  panel.open();
  if (question.trim()) panel.ask({ question: question.trim(), selection: text ? { text } : undefined, task, scope });
}

// A link can carry a question, as `?askbook=…` or `#askbook=…`. Gives it, or null, and removes it from the address so
// that a reload does not ask it again.
function takeLinkedQuestion() {
  for (const part of ["search", "hash"]) {
    const url = new URL(location.href);
    const pairs = url[part].slice(1).split("&");
    const pair = pairs.find((each) => each.startsWith("askbook="));
    if (!pair) continue;
    url[part] = pairs.filter((each) => each !== pair).join("&");
    history.replaceState(history.state, "", url);
    return new URLSearchParams(pair).get("askbook").trim();
  }
  return null;
}

// What a page's own script can call. It works at once, also before the widget is drawn.
function start(config) {
  const credentials = createCredentials(config);
  const mounted = mount(config, credentials);
  window.askbook = {
    open: () => mounted.then((panel) => panel.open()),
    close: () => mounted.then((panel) => panel.close()),
    ask: (question, options) => mounted.then((panel) => ask(panel, question, options)),
    setToken: credentials.setToken,
  };
  if (config.host) config.host.light = (address) => mounted.then((panel) => panel.light(new URL(address)));
  dispatchEvent(new Event("askbook:ready"));
}

// The widget comes first in the body, so that one Tab reaches it. It is put back when a site replaces the body.
function keepOnPage(host) {
  const observer = new MutationObserver(attach);
  function attach() {
    if (host.isConnected || !document.body) return;
    document.body.prepend(host);
    observer.observe(document.body, { childList: true });
  }
  observer.observe(document.documentElement, { childList: true });
  attach();
}

// A site may include the tag twice, or run it again when it navigates.
const script = document.currentScript ?? document.querySelector('script[src*="widget.js"]');
if (!window.askbook?.setToken) start(readConfig(script));
