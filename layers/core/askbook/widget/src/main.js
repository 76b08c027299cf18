// Starts the widget from the script tag that loaded it.

import { createApi } from "./api.js";
import { readConfig } from "./config.js";
import { h, styleSheet } from "./dom.js";
import { lightArrival } from "./links.js";
import { serveMathFrom } from "./math.js";
import { createPanel } from "./panel.js";
import { createSelectionOffer } from "./selection.js";
import { followTheme } from "./theme.js";
import baseStyles from "../styles/base.css";
import panelStyles from "../styles/panel.css";
import answerStyles from "../styles/answer.css";
import contentStyles from "../styles/content.css";

const TAG = "askbook-widget";

function mount(config) {
  if (document.querySelector(TAG)) return;
  const host = document.createElement(TAG);
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [baseStyles, panelStyles, answerStyles, contentStyles].map(styleSheet);
  serveMathFrom(config.api, shadow);

  const panel = createPanel(config, createApi(config.api));
  const root = h("div", { class: `root ${config.position}`, lang: "en" });
  root.append(panel.launcher, createSelectionOffer(panel.open), panel.dialog);
  // The site sees these keys as pressed outside any text box, and would turn the page or start its search.
  for (const type of ["keydown", "keypress", "keyup"]) panel.dialog.addEventListener(type, (e) => e.stopPropagation());
  shadow.append(root);
  keepOnPage(host);

  followTheme(root, config);
  panel.restore();
  lightArrival(panel.makeWayForBook);
}

// Some sites navigate by replacing the body, or all that is in it.
function keepOnPage(host) {
  const observer = new MutationObserver(attach);
  function attach() {
    if (host.isConnected || !document.body) return;
    document.body.append(host);
    observer.observe(document.body, { childList: true });
  }
  observer.observe(document.documentElement, { childList: true });
  attach();
}

const config = readConfig(document.currentScript ?? document.querySelector('script[src*="widget.js"]'));
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => mount(config));
else mount(config);
