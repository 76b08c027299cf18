// The reader's place in the page, as a paragraph and its height in the window, which outlasts a change of width.

const HOLD_MS = 700;
export const READER_INPUT = ["pointerdown", "wheel", "keydown"];

const paragraphs = () => [...document.querySelectorAll("p, pre, h2, h3")];
const topOf = (element) => element.getBoundingClientRect().top;

// At the top of the page, or with no paragraph to go by, the place is only the scroll position `y`.
export function readPlace() {
  const candidates = scrollY ? paragraphs() : [];
  const index = candidates.findIndex((element) => topOf(element) > innerHeight / 5 && !element.closest("nav, aside"));
  return { y: scrollY, index, top: candidates[index] && topOf(candidates[index]) };
}

export function returnTo({ y, index, top }) {
  const anchor = paragraphs()[index];
  scrollTo({ top: anchor?.offsetParent ? scrollY + topOf(anchor) - top : y, behavior: "instant" });
}

// Saves the place in the current history entry, beside whatever the site's router keeps there.
export function rememberPlace() {
  if (typeof history.state === "object") history.replaceState({ ...history.state, askbookPlace: readPlace() }, "");
}

// Call this after Back. The place is held for a moment, because a site's router scrolls a few frames later.
export function restorePlace() {
  const { askbookPlace: place, ...state } = history.state ?? {};
  if (!place) return;
  history.replaceState(state, "");
  const { href } = location;
  const signal = AbortSignal.timeout(HOLD_MS);
  let isWanted = true;
  for (const type of READER_INPUT) addEventListener(type, () => (isWanted = false), { capture: true, signal });

  function hold() {
    if (!isWanted || location.href !== href) return;
    returnTo(place);
    if (!signal.aborted) requestAnimationFrame(hold);
  }

  hold();
}
