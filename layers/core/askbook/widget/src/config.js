// Reads the data attributes of the script tag.

export function readConfig(script) {
  const data = script.dataset;
  return {
    api: new URL(data.api ? data.api.replace(/\/*$/, "/") : ".", data.api ? location.href : script.src).href,
    title: data.title?.trim() || "Ask the book",
    accent: checked(data, "accent", (value) => CSS.supports("color", value), "#4f46e5"),
    position: checked(data, "position", (value) => /^(bottom-)?(left|right)$/.test(value), "right")
      .split("-")
      .pop(),
    theme: checked(data, "theme", (value) => /^(auto|light|dark)$/.test(value), "auto"),
    shortcut: checked(data, "shortcut", (value) => /^(\S|none)$/.test(value), "i"),
    starters: (data.starters ?? "")
      .split("|")
      .map((question) => question.trim())
      .filter(Boolean),
  };
}

function checked(data, name, isValid, fallback) {
  const value = data[name]?.trim().toLowerCase();
  if (!value) return fallback;
  if (isValid(value)) return value;
  console.warn(`askbook: data-${name}="${data[name]}" is not valid, so "${fallback}" is used.`);
  return fallback;
}
