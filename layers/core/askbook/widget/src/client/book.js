// What the widget knows of the book that holds this page: its id, its outline, and which edition is live.

import { pagePath, webUrl } from "../common/addresses.js";
import { tab } from "../common/storage.js";

export function createBook(api, config) {
  const book = { outline: null, failure: null };
  const seenKey = `books:${config.api}`;
  let live, firstEdition, freshFor, publishedAt, checking, checkedPath, loading, outlinePath, onSwitch;

  // One site may hold several books, and only the server can tell a page's book. Until it has, the page is taken to be
  // in the book that this tab saw `last`. The `first` book keeps the plain key, under which the tab began to store.
  function tabKey(name) {
    const { first, last } = tab.get(seenKey) ?? {};
    return `${name}:${config.api}${config.book ?? (last === first ? "" : last)}`;
  }

  function identify(id) {
    if (config.book || !id) return;
    const { first = id, last = id } = tab.get(seenKey) ?? {};
    tab.set(seenKey, { first, last: id });
    if (id === last) return;
    book.outline = firstEdition = undefined;
    onSwitch();
  }

  // Takes note of the edition that a reply names.
  function see({ book: id, edition }) {
    live = { id, edition };
    firstEdition ??= edition;
  }

  // Asks the server for this page's book and its live edition. The request also warms a cold function.
  function check() {
    const path = (checkedPath = location.pathname);
    const take = (health) => {
      if (path !== checkedPath) return;
      identify(health?.book);
      // A reader who has still to sign in is told only which book it is.
      if (!health?.edition) return;
      see(health);
      publishedAt = new Date(health.published_at);
    };
    return (checking = api.health().then(take, () => {}));
  }

  // Resolves once `tabKey` can be trusted. A tab that has seen no book, or a page in the outline, needs no wait.
  async function identified() {
    if (config.book || !tab.get(seenKey) || thisPage()) return;
    await (checkedPath === location.pathname ? checking : check());
  }

  // The page was loaded just now for a citation from this edition, so it is not stale even if the reader's clock is slow.
  function markFresh(edition) {
    freshFor = edition;
  }

  function isPageStale() {
    if (!live || live.edition === freshFor) return false;
    return live.edition !== firstEdition || publishedAt > performance.timeOrigin;
  }

  function isOld(answer) {
    return Boolean(live) && (live.id ?? answer.book) === (answer.book ?? live.id) && answer.edition !== live.edition;
  }

  // Loads again after a republish, and on a page that the outline lacks, which may be in another book or version.
  function loadOutline() {
    const isCurrent = book.outline && book.outline.edition === (live ?? book.outline).edition;
    if (isCurrent && (thisPage() || outlinePath === location.pathname)) return Promise.resolve();
    outlinePath = location.pathname;
    return (loading ??= api
      .outline()
      .then((outline) => Object.assign(book, { outline: outline?.pages ? outline : null, failure: null }))
      .catch((failure) => Object.assign(book, { outline: null, failure }))
      .finally(() => (loading = undefined)));
  }

  // Matches by path alone, since a book is often previewed on another host than the one that its links name.
  function thisPage() {
    const path = pagePath(webUrl(config.pageUrl) ?? location);
    return book.outline?.pages.find(({ url }) => webUrl(url) && pagePath(webUrl(url)) === path);
  }

  return Object.assign(book, {
    check,
    identified,
    isOld,
    isPageStale,
    loadOutline,
    markFresh,
    see,
    tabKey,
    thisPage,
    edition: () => live?.edition,
    watch: (listener) => (onSwitch = listener),
  });
}
