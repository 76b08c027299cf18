// Reads the data attributes of the script tag.

export function readConfig(script) {
  const data = script.dataset;
  return {
    api: new URL(data.api ? data.api.replace(/\/*$/, "/") : ".", data.api ? location.href : script.src).href,
    // Set by askbook's own pages, which have addresses of their own and never reload. See pages/pages.js.
    host: script.askbookHost,
    title: given(data.title),
    lang: given(data.lang),
    strings: given(data.strings),
    token: given(data.token),
    book: given(data.book),
    pageUrl: given(data.pageUrl),
    mode: checked(data, "mode", (value) => /^(direct|agent)$/.test(value)),
    task: checked(data, "task", (value) => /^(answer|summary|quiz|hint)$/.test(value)),
    within: listOf(data.within),
    upTo: given(data.upTo),
    layout: checked(data, "layout", (value) => /^(beside|over)$/.test(value), "beside"),
    accent: checked(data, "accent", (value) => CSS.supports("color", value), "#4f46e5"),
    position: checked(data, "position", (value) => /^(bottom-)?(left|right)$/.test(value), "right")
      .split("-")
      .pop(),
    theme: checked(data, "theme", (value) => /^(auto|light|dark)$/.test(value), "auto"),
    shortcut: checked(data, "shortcut", (value) => /^(\S|none)$/.test(value), "i"),
    starters: listOf(data.starters),
  };
}

function given(value) {
  return value?.trim() || undefined;
}

function listOf(value = "") {
  return value.split("|").map(given).filter(Boolean);
}

function checked(data, name, isValid, fallback) {
  const value = data[name]?.trim().toLowerCase();
  if (!value) return fallback;
  if (isValid(value)) return value;
  console.warn(`askbook: data-${name}="${data[name]}" is not valid, so the default is used.`);
  return fallback;
}
