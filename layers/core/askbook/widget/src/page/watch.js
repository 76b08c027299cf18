// Tells when the page may have changed: sites navigate, draw and move things without loading a new document.

const DELAY_MS = 250;

export function watchPage(onChange) {
  let timer;

  function schedule() {
    timer ??= setTimeout(() => {
      timer = undefined;
      onChange();
    }, DELAY_MS);
  }

  new MutationObserver(schedule).observe(document.documentElement, { childList: true, subtree: true });
  for (const type of ["click", "hashchange", "load", "popstate", "resize", "scrollend", "transitionend"]) {
    addEventListener(type, schedule, { capture: true, passive: true });
  }
  schedule();
}
