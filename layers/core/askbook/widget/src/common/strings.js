// The widget's own words. The author's wording overrides the translation, which overrides English.

import { assetUrl } from "./assets.js";
import english from "../../locales/en.json";

const TRANSLATED = ["ar", "de", "es", "fr", "hi", "ja", "pt", "ru", "ur", "zh"];
const RIGHT_TO_LEFT = ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"];
const PATIENCE_MS = 4000;
const listeners = [];
let strings = english;
let stock = english;
let language = "en";

// Fills each {name} in the string from `values`.
export function t(key, values = {}) {
  return strings[key].replace(/\{(\w+)\}/g, (placeholder, name) => values[name] ?? placeholder);
}

// The string as the widget ships it in this language, whatever the author's wording.
export function stockWords(key) {
  return stock[key];
}

export function currentLanguage() {
  return language;
}

// For elements that are drawn once: calls `relabel` now, and again whenever the language changes.
export function localize(relabel) {
  listeners.push(relabel);
  relabel();
}

// Resolves when the first language is ready. Some sites change `lang` without loading a page.
export function followLanguage(root, config) {
  const wording = readWording(config.strings);
  let wanted;

  async function apply() {
    const tag = (config.lang ?? document.documentElement.lang).trim().toLowerCase().replaceAll("_", "-");
    if (tag === wanted) return;
    wanted = tag;
    const base = tag.split("-")[0];
    const translation = TRANSLATED.includes(base) && (await fetchJson(assetUrl(`${base}.json`)));
    const own = await wording;
    if (tag !== wanted) return;
    stock = { ...english, ...knownStrings(translation) };
    const layers = [config.title && { title: config.title }, own, own[base], own[tag]];
    strings = Object.assign({ ...stock }, ...layers.map(knownStrings));
    // The author may have brought a whole language that the widget lacks.
    const isOwn = (own[tag] ?? own[base] ?? (config.lang && own))?.placeholder;
    language = /^[a-z]{2,3}$/.test(base) && (translation || isOwn) ? base : "en";
    root.lang = language;
    root.dir = RIGHT_TO_LEFT.includes(language) ? "rtl" : "ltr";
    for (const relabel of listeners) relabel();
  }

  new MutationObserver(apply).observe(document.documentElement, { attributeFilter: ["lang"] });
  return apply();
}

function knownStrings(layer) {
  const entries = Object.entries(layer || {});
  return Object.fromEntries(entries.filter(([key, value]) => key in english && typeof value === "string"));
}

// `source` is JSON, or the address of a JSON file. An object inside it holds the strings for one language.
async function readWording(source) {
  if (!source) return {};
  const wording = await fetchJson(source);
  if (wording?.constructor !== Object) {
    console.warn("askbook: data-strings is neither a JSON object nor the address of one, so it is ignored.");
    return {};
  }
  const isLanguage = (value) => value?.constructor === Object;
  const entries = Object.entries(wording).map(([key, value]) => [isLanguage(value) ? key.toLowerCase() : key, value]);
  const keys = entries.flatMap(([key, value]) => (isLanguage(value) ? Object.keys(value) : key));
  const unknown = keys.filter((key) => !(key in english));
  if (unknown.length) console.warn(`askbook: data-strings has unknown keys: ${unknown.join(", ")}.`);
  return Object.fromEntries(entries);
}

async function fetchJson(source) {
  try {
    if (source.startsWith("{")) return JSON.parse(source);
    const response = await fetch(source, { signal: AbortSignal.timeout(PATIENCE_MS) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}
