// What proves that the reader is enrolled: a class code that they typed, or a token that the page gave.

import { browser } from "../common/storage.js";

export function createCredentials(config) {
  const codeKey = `code:${config.api}`;
  let token = config.token;
  let provider, onChange;
  let askedPage = false;

  async function current() {
    try {
      token ||= await provider?.();
    } catch (error) {
      console.warn("askbook: the function given to setToken failed.", error);
    }
    // A course's book opens only to its token, whatever class code this browser has kept.
    return (config.host && token) || browser.get(codeKey) || token || undefined;
  }

  // A rejected code is never sent again, since wrong guesses are limited.
  function reject(credential) {
    if (credential === token) token = undefined;
    if (credential !== browser.get(codeKey)) return false;
    browser.set(codeKey, null);
    return true;
  }

  // Asks the page for a new token, but not twice in a row, or a page that keeps giving bad tokens would start a loop.
  function askPage() {
    askedPage = !askedPage;
    if (askedPage) setTimeout(() => dispatchEvent(new Event("askbook:unauthorized")));
  }

  function setCode(code) {
    browser.set(codeKey, code);
    onChange?.();
  }

  // `value` is a token, or a function that gives one and is called again when that is rejected.
  function setToken(value) {
    [token, provider] = typeof value === "function" ? [undefined, value] : [value, undefined];
    onChange?.();
  }

  return {
    accept: () => (askedPage = false),
    askPage,
    current,
    reject,
    setCode,
    setToken,
    watch: (listener) => (onChange = listener),
  };
}
