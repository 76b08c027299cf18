// The part of the book that answers may come from. A choice is {}, { thisPage }, { within: [path] } or { upTo: path }.
// The tag's attributes hold until the reader makes a choice, which then lasts between visits.

import { browser } from "../common/storage.js";

export function createScope(book, config) {
  const key = () => `scope:${config.api}:${book.outline?.book}`;
  const exists = (path) => book.outline.pages.some((page) => page.path === path);

  function choice() {
    const chosen = book.outline && browser.get(key());
    const here = book.thisPage()?.path;
    if (!chosen) return { within: config.within, upTo: config.upTo === "here" ? here : config.upTo };
    if (chosen.thisPage) return here ? { thisPage: true, within: [here] } : {};
    // A later edition may have lost some of the chosen pages.
    return { within: chosen.within?.filter(exists), upTo: exists(chosen.upTo) ? chosen.upTo : undefined };
  }

  function choose(chosen) {
    browser.set(key(), chosen);
    browser.set(`scoped:${config.api}`, true);
  }

  // The `scope` of a request. A reader's choice, and "here", can be read only with the outline, so they wait for it.
  async function forRequest() {
    if (config.upTo === "here" || browser.get(`scoped:${config.api}`)) {
      await book.loadOutline();
      if (book.failure) throw book.failure;
    }
    const { within, upTo } = choice();
    if (!within?.length && !upTo) return undefined;
    return { within: within?.length ? within : undefined, up_to: upTo };
  }

  return { choice, choose, forRequest };
}
