// Links into the book, and what happens when one is followed.

import { h } from "./dom.js";
import { lightQuote, showSection } from "./highlight.js";
import { recall, remember } from "./storage.js";

const SETTLING_MS = 3000;
const RELIGHT_MS = 300;

// Any address that is not http(s) or relative is shown but leads nowhere.
export function bookLink(address, onFollow, attributes, ...children) {
  const url = webUrl(address);
  if (!url) return h("span", { class: attributes.class }, children);
  return h("a", { ...attributes, href: url.href, onclick: (event) => follow(event, url, onFollow) }, children);
}

function webUrl(address) {
  try {
    const url = new URL(address, location.href);
    return address && /^https?:$/.test(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

function follow(event, url, onFollow) {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  // Some sites turn every link into a client-side navigation, which drops the directive.
  event.stopPropagation();
  const isShown = isThisPage(url) && (lightQuote(url) || showSection(url));
  onFollow();
  if (!isShown) return remember("arrival", url.href);
  event.preventDefault();
  const section = url.hash.split(":~:")[0];
  if (section.length > 1 && section !== location.hash) history.pushState(history.state, "", section);
}

function isThisPage(url) {
  const page = ({ origin, pathname }) => origin + pathname.replace(/(\/index)?\.html?$|\/$/, "");
  return page(url) === page(location);
}

// The browser lights the quote as a page loads, but it may scroll to the same words in an earlier section, and it loses
// them when the site redraws its code or math. So the quote is kept lit until the page settles or the reader takes over.
export function lightArrival(onLit) {
  const url = webUrl(recall("arrival"));
  remember("arrival", null);
  if (!url || !isThisPage(url)) return;
  const timer = setInterval(lightQuote, RELIGHT_MS, url);
  const stop = () => clearInterval(timer);
  setTimeout(stop, SETTLING_MS);
  for (const type of ["pointerdown", "wheel", "keydown"]) addEventListener(type, stop, { capture: true, once: true });
  if (lightQuote(url)) onLit();
}
