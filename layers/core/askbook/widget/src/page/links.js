// Links into the book, and what happens when one is followed.

import { isThisPage, webUrl } from "../common/addresses.js";
import { h } from "../common/dom.js";
import { browser, tab } from "../common/storage.js";
import { sectionOf } from "./find.js";
import { keepLit, unlight } from "./highlight.js";
import { rememberPlace, restorePlace } from "./place.js";

const NEW_TAB_MS = 60000;

// `makeWay` closes the panel if it hides the quote. `onLeave` is called before a link loads a page.
export function createLinks(book, { host, makeWay, onLeave }) {
  // The target is a citation or a section. An address that is not http(s) or relative is shown but leads nowhere.
  function link({ url: address, quote }, attributes, ...children) {
    const url = webUrl(address);
    if (!url) return h("span", { class: attributes.class }, children);
    const arrival = () => ({ url: url.href, quote, edition: book.edition() });
    const mayOpenTab = () => browser.set("arrivals", [...newTabArrivals(), { ...arrival(), at: Date.now() }]);
    const onclick = (event) => (event.ctrlKey || event.metaKey || event.shiftKey ? mayOpenTab() : follow(event, arrival()));
    // VitePress takes over every link that has no target, and would drop the text directive.
    const own = { href: url.href, target: "_self", onclick, onauxclick: mayOpenTab, oncontextmenu: mayOpenTab };
    return h("a", { ...attributes, ...own }, children);
  }

  function follow(event, arrival) {
    if (event.altKey) return;
    // Other sites take over links with a listener on the document.
    event.stopPropagation();
    const url = new URL(arrival.url);
    if (host) {
      event.preventDefault();
      const isStale = book.isPageStale();
      book.markFresh(arrival.edition);
      return host.visit(url.href, isStale).then(() => light(url, arrival.quote));
    }
    const isHere = isThisPage(url);
    const loadsPage = !isHere || book.isPageStale();
    const { state } = history;
    // Before any scrolling, so that Back returns to where the reader was.
    rememberPlace();
    if (isHere) {
      event.preventDefault();
      history.pushState(state, "", url.hash.split(":~:")[0].replace(/^#$/, "") || location.href);
    }
    if (loadsPage) {
      tab.set("arrival", arrival);
      onLeave();
    } else if (!keepLit(url, arrival.quote, makeWay)) (sectionOf(url) ?? document.body).scrollIntoView();
    makeWay();
    if (isHere && loadsPage) location.reload();
  }

  function light(url, quote) {
    keepLit(url, quote, makeWay);
    makeWay();
  }

  // The browser lights the quote as a page loads, but it may pick the same words in an earlier section or lose them.
  function arrive() {
    const arrival = tab.get("arrival") ?? takeNewTabArrival();
    const url = webUrl(arrival?.url);
    tab.set("arrival", null);
    if (!url || !isThisPage(url)) return restorePlace();
    book.markFresh(arrival.edition);
    // A tab in the background does its own scrolling only once it is shown.
    const show = () => keepLit(url, arrival.quote, makeWay);
    if (document.hidden) document.addEventListener("visibilitychange", show, { once: true });
    else show();
  }

  addEventListener("popstate", () => {
    // A quote that stayed lit would scroll the page back to itself.
    if (host || history.state?.askbookPlace) unlight();
    restorePlace();
  });
  return { arrive, light, link };
}

// A new tab shares no sessionStorage, and scripts cannot read its text directive, so its citation waits in localStorage.
function newTabArrivals() {
  return (browser.get("arrivals") ?? []).filter(({ at }) => Date.now() - at < NEW_TAB_MS);
}

function takeNewTabArrival() {
  const isHere = ({ url }) => isThisPage(new URL(url)) && sectionOf(new URL(url)) === sectionOf(location);
  const arrivals = newTabArrivals();
  const arrival = arrivals.findLast(isHere);
  const others = arrivals.filter((other) => other.url !== arrival?.url);
  browser.set("arrivals", others.length && others);
  return arrival;
}
