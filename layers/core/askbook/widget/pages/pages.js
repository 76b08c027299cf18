// Runs /read and /chat. A frame on another site may have neither cookies nor storage, so the credential and the chat
// are kept in memory: each further page is fetched with the credential and put in place, and nothing is reloaded.

import { drawPage } from "./drawing.js";

const ROOMY = 860;
const page = () => document.getElementById("askbook-page");
const token = remembered("sessionStorage", () => `askbook:token:${new URLSearchParams(location.search).get("book")}`);
// The widget keeps the class code under this name too.
const code = remembered("localStorage", () => `askbook:code:${location.origin}/`);
const withoutHash = (address) => address.split("#")[0];
let shownAddress, request, widget;

function remembered(area, key) {
  let value;
  try {
    value = JSON.parse(window[area].getItem(key()));
  } catch {
    // Storage is refused.
  }

  function set(given) {
    value = given;
    try {
      if (given) window[area].setItem(key(), JSON.stringify(given));
      else window[area].removeItem(key());
    } catch {
      // It then lasts as long as this document.
    }
  }

  return { get: () => value, set };
}

const credential = () => token.get() || code.get();

function signedFetch(address, options = {}) {
  const signature = credential() && { Authorization: `Bearer ${credential()}` };
  return fetch(address, { ...options, headers: { Accept: "text/html", ...signature } });
}

// Shows what the address bar names, at the scroll position `y` or else at the place that it names.
async function load(y) {
  request?.abort();
  const { signal } = (request = new AbortController());
  page().ariaBusy = "true";
  let response, fetched;
  try {
    response = await signedFetch(location.href, { signal });
    fetched = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    if (signal.aborted) return;
  }
  // A rejected credential is never sent again, since wrong guesses are limited.
  if (response?.status === 401) (token.get() ? token : code).set(null);
  else if (response?.ok) dispatchEvent(new CustomEvent("askbook:signed-in", { detail: credential() }));
  const content = fetched?.getElementById("askbook-page");
  if (!content) return response?.ok ? leaveForSite() : showFailure();
  document.title = fetched.title;
  for (const name of ["lang", "dir"]) document.documentElement[name] = fetched.documentElement[name];
  // A picture cannot send the credential itself, so drawPage fetches it.
  for (const picture of credential() ? content.querySelectorAll("img") : []) {
    picture.dataset.src = picture.getAttribute("src");
    picture.removeAttribute("src");
  }
  page().replaceWith(content);
  settle();
  scrollToPlace(y);
}

// The preview of a built site has pages of its own, which a cookie lets in.
function leaveForSite() {
  if (document.cookie.includes("askbook-credential")) location.reload();
  else visit("/chat");
}

function showFailure() {
  const retry = Object.assign(document.createElement("button"), { textContent: "Try again", onclick: () => load() });
  const alert = Object.assign(document.createElement("p"), { role: "alert", lang: "en", dir: "ltr" });
  alert.append("The page could not be loaded. ", retry);
  page().querySelector("main").replaceChildren(alert);
  page().ariaBusy = shownAddress = null;
}

function settle() {
  const { address, book } = page().dataset;
  if (address) {
    const url = new URL(address + location.hash, location.href);
    const question = new URLSearchParams(location.search).get("askbook");
    if (question !== null) url.searchParams.set("askbook", question);
    history.replaceState(history.state, "", url);
    // The token is kept by book, which the address may name only now.
    token.set(token.get());
    shownAddress = new URL(address, location.href).href;
  } else shownAddress = null;
  arrange(true);
  drawPage(page(), signedFetch);
  page().querySelector("#sign-in input")?.focus();
  if (book) startWidget(book);
}

function scrollToPlace(y) {
  const id = new URLSearchParams(`id=${location.hash.slice(1).split(":~:")[0].replaceAll("+", "%2B")}`).get("id");
  const target = y === undefined && document.getElementById(id);
  if (target) target.scrollIntoView();
  else scrollTo(0, y ?? 0);
}

// The contents stand beside the text if the assistant leaves room for them, and are folded above it otherwise.
function arrange(isNewPage) {
  const { classList, clientWidth } = document.body;
  const isRoomy = clientWidth >= ROOMY;
  if (!isNewPage && classList.contains("roomy") === isRoomy) return;
  classList.toggle("roomy", isRoomy);
  page().querySelector("nav details")?.toggleAttribute("open", isRoomy);
  const current = page().querySelector("nav [aria-current]");
  current?.closest("nav").scrollTo(0, current.offsetTop - innerHeight / 3);
}

async function visit(address, isStale = false) {
  history.replaceState({ ...history.state, y: scrollY }, "");
  history.pushState(null, "", address.split(":~:")[0].replace(/#$/, ""));
  if (isStale || withoutHash(location.href) !== shownAddress) return load();
  arrange(true);
  scrollToPlace();
}

// What the widget needs of these pages: where a place in the book is, which one is open, and how to go to another.
const host = {
  addressOf({ path, url }) {
    const encoded = path.startsWith("/") ? path.slice(1) : path.split("/").map(encodeURIComponent).join("/");
    return `/read/${encoded}?book=${page().dataset.book}${url.match(/#.*/s)?.[0] ?? ""}`;
  },
  // In a PDF, the sheet in view tells the server which chapter "this page" is.
  pageUrl() {
    const isPassed = (element) => element.getBoundingClientRect().top < innerHeight / 2;
    const sheet = [...document.querySelectorAll('[id^="page="]')].findLast(isPassed);
    return location.origin + location.pathname + (sheet ? `#${sheet.id}` : "");
  },
  visit,
};

async function startWidget(book) {
  widget ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: "/widget.js", askbookHost: host, onload: resolve });
    Object.assign(script.dataset, { book, position: document.dir === "rtl" ? "left" : "right" });
    if (credential()) script.dataset.token = credential();
    document.head.append(script);
  });
  await widget;
  if (page().matches(".chat")) askbook.open();
}

// The browser lights a link's words only in the text that it first loads. It hides them from `location`, but not here.
async function lightLinkedWords() {
  const opened = new URL(performance.getEntriesByType("navigation")[0]?.name ?? location.href);
  if (!opened.hash.includes(":~:text=") || !widget) return;
  await widget;
  host.light(withoutHash(location.href) + opened.hash);
}

// The chapters of an EPUB share one address outside /read, so only the anchor tells which of them a link means.
async function findChapter(path) {
  const { hash } = location;
  if (!/\.epub$/i.test(path) || !hash) return;
  const { pages = [] } = await (await signedFetch(`/outline?book=${page().dataset.book}`)).json();
  const chapter = pages.find(({ headings }) => headings.some(({ url }) => url.endsWith(path + hash)));
  if (chapter) await visit(host.addressOf({ path: chapter.path, url: hash }));
}

async function start() {
  const { pathname } = location;
  const given = new URLSearchParams(location.hash.slice(1));
  if (given.has("token")) {
    token.set(given.get("token"));
    given.delete("token");
    history.replaceState(null, "", `${pathname}${location.search}${given.size ? `#${given}` : ""}`);
  }
  // A token may change what is shown even of a book that is open to all.
  if (token.get() || (code.get() && page().matches(".sign-in"))) {
    page().style.visibility = "hidden";
    await load();
    page().style.visibility = "";
  } else settle();
  await findChapter(pathname);
  lightLinkedWords();
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  // Most sites refuse to be shown in a frame, and leaving would lose the chat.
  if (link.origin !== location.origin) return void (link.target = "_blank");
  event.preventDefault();
  await visit(link.href + (link.closest(".views") ? new URL(host.pageUrl()).hash : ""));
  page().querySelector("main[tabindex]")?.focus({ preventScroll: true });
});
document.addEventListener("submit", async (event) => {
  if (event.target.id !== "sign-in") return;
  event.preventDefault();
  // A pasted code often brings invisible characters, and a header can hold only ASCII.
  const typed = event.target.code.value.normalize("NFKC").replace(/\p{Cf}/gu, "").trim().replace(/[^ -~]/g, "?");
  (/^eyJ[\w-]+\.[\w-]+\./.test(typed) ? token : code).set(typed);
  await load();
  if (credential()) window.askbook?.setToken?.(credential());
  lightLinkedWords();
});
addEventListener("popstate", () => {
  if (location.hash.startsWith("#token=")) location.reload();
  else if (withoutHash(location.href) === shownAddress) scrollToPlace(history.state?.y);
  else load(history.state?.y);
});
new ResizeObserver(() => requestAnimationFrame(() => arrange(false))).observe(document.body);
start();
