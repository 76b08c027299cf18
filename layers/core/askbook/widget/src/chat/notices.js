// Says in plain words when a reply is not a full answer, and what the reader can do next.

import { button, h, icon } from "../common/dom.js";
import { currentLanguage, t } from "../common/strings.js";
import { renderSectionLinks } from "./sources.js";

export function renderFailure(failure, { retry, reword, signIn }) {
  const { status, message, wait, interrupted, stopped } = failure;
  const again = button("action", retry, t("retry"));
  if (stopped || interrupted) return notice("neutral", "clock", t(stopped ? "stopped" : "interrupted"), again);
  if (status === 401) return renderSignIn(failure, signIn, again);
  if (status === 429) {
    return notice("caution", "clock", t("tooMany"), h("p", {}, t("wait", { time: duration(wait) })), again);
  }
  if (status >= 400 && status < 500) {
    const edit = button("action", reword, t("edit"));
    return notice("caution", "warning", t("rejected"), message && h("p", { dir: "auto" }, message), edit);
  }
  const [title, advice] = status ? ["unavailable", "unavailableAdvice"] : ["offline", "offlineAdvice"];
  return notice("trouble", "warning", t(title), h("p", {}, t(advice)), again);
}

// `signIn` lists what the server accepts: "code", "token" or both.
function renderSignIn({ signIn, wrongCode }, onCode, again) {
  const accepted = signIn ?? ["code"];
  const ways = [accepted.includes("code") && renderCodeForm(wrongCode, onCode)];
  if (accepted.includes("token")) ways.push(h("p", {}, t(ways[0] ? "orSignInOnSite" : "signInOnSite")), again);
  return notice("neutral", "lock", t("enrolledOnly"), ways);
}

function renderCodeForm(wrongCode, onCode) {
  const exact = { autocomplete: "off", autocapitalize: "none", spellcheck: "false", required: "", dir: "ltr" };
  const box = h("input", { ...exact, name: "code", "aria-invalid": Boolean(wrongCode) && "true" });
  const row = h("div", { class: "row" }, h("label", {}, t("code"), box), h("button", { class: "action" }, t("signIn")));

  function onsubmit(event) {
    event.preventDefault();
    // A pasted code often brings spaces or invisible characters, and some keyboards type full-width letters.
    const code = box.value.normalize("NFKC").replace(/\p{Cf}/gu, "").trim();
    if (code) onCode(code);
  }

  return h("form", { class: "sign-in", onsubmit }, row, wrongCode && h("p", { class: "problem" }, t("wrongCode")));
}

export function renderNotFound({ related, contact, notice: why }, { link, reword }) {
  const near = related.length > 0 && [h("p", {}, t("nearest")), renderSectionLinks(related, link)];
  const details = [why && h("p", { dir: "auto" }, why), near, contact && renderContact(contact)];
  return notice("neutral", "search", t("notFound"), details, button("action", reword, t("edit")));
}

// The author's `contact` is a link only if all of it is a web, e-mail or telephone address.
export function renderContact(contact) {
  const href = /^[^\s:/@]+@[^\s:/@]+$/.test(contact) ? `mailto:${contact}` : contact;
  const isAddress = /^(https?:\/\/|mailto:|tel:)\S+$/i.test(href);
  const name = contact.replace(/^(?:mailto|tel):([^?]+).*/i, "$1");
  const shown = isAddress ? h("a", { href, target: "_blank", rel: "noopener" }, name) : contact;
  return h("p", { class: "contact" }, t("contact"), " ", h("bdi", {}, shown));
}

export function renderNotes({ status, claims, degraded }, { retry }) {
  const note = (key, action) => h("p", { class: "note" }, h("span", {}, t(key), " ", action));
  if (degraded.includes("budget")) return status === "quoted" && note("budgetSpent");
  if (status === "quoted" && degraded.includes("generator")) return note("notWritten", button("link", retry, t("retry")));
  const hasOwnNote = claims.some((claim) => claim.support === "unchecked");
  return [degraded.includes("verifier") && !hasOwnNote && note("notChecked"), degraded.includes("sessions") && note("noHistory")];
}

export function renderOldEdition({ retry }) {
  const words = h("span", {}, t("oldEdition"), " ", button("link", retry, t("askAgain")));
  return h("p", { class: "note caution old" }, icon("clock"), words);
}

function notice(tone, symbol, title, ...details) {
  return h("div", { class: `notice ${tone}` }, icon(symbol), h("div", {}, h("strong", {}, title), details));
}

function duration(seconds) {
  if (!(seconds > 0)) return t("moment");
  const [unit, size] = seconds > 5400 ? ["hour", 3600] : seconds > 90 ? ["minute", 60] : ["second", 1];
  const format = new Intl.NumberFormat(currentLanguage(), { style: "unit", unit, unitDisplay: "long" });
  return format.format(Math.ceil(seconds / size));
}
