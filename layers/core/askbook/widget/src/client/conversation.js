// The turns of a chat, kept across pages for as long as the server keeps the session.
// A turn is { question, label, selection, task, scope, request, answer, failure, helpful, progress }.
// With no answer and no failure it is waiting. `partial` holds what has been streamed, until the answer replaces it.

import { browser, tab } from "../common/storage.js";
import { stockWords } from "../common/strings.js";

const FORMAT = 2;
const IDLE_MS = 30 * 60 * 1000;
const KEPT_TURNS = 30;

export function createConversation({ api, book, config }, scope) {
  const blank = () => ({ format: FORMAT, turns: [], usedAt: Date.now(), key: book.tabKey("chat") });
  const isStale = (chat) => !(Date.now() - chat.usedAt < IDLE_MS);
  const waiting = () => chat.turns.find((turn) => !turn.answer && !turn.failure);
  const deletions = createDeletions(api, `delete:${config.api}`);
  let chat = blank();
  let controller, unsent;

  function save(saved = chat) {
    if (!saved.isDeleted) tab.set(saved.key, saved.turns.length && { ...saved, turns: saved.turns.slice(-KEPT_TURNS) });
  }

  // Loads the chat of this page's book. A question that was waiting to learn its book moves into that chat.
  function load() {
    if (unsent) {
      chat.turns = chat.turns.filter((turn) => turn !== unsent);
      save();
    }
    const key = book.tabKey("chat");
    const stored = tab.get(key);
    chat = stored?.format === FORMAT && !isStale(stored) ? { ...stored, key } : blank();
    // A reload or navigation cut off any request that was still waiting.
    for (const turn of chat.turns) if (!turn.answer) turn.failure ??= { interrupted: true };
    if (unsent) chat.turns.push(unsent);
    save();
  }

  // An answer that is on its way is left to arrive, since only it names the session to delete.
  function clear() {
    if (chat.session) deletions.add(chat.session, chat.book);
    chat.isDeleted = true;
    unsent = undefined;
    chat = blank();
    save();
  }

  // Puts the turn last, as the server does. A question that got no reply at all is not shown twice.
  function add(turn) {
    const isEmpty = (other) => other.failure && !other.partial?.claims.length;
    chat.turns = [...chat.turns.filter((other) => other !== turn && !(isEmpty(other) && other.question === turn.question)), turn];
    touch();
  }

  function touch() {
    chat.usedAt = Date.now();
    save();
  }

  // Loading a page cuts the request off. This marks the waiting turn, so that the next page asks it again.
  function resumeOnNextPage() {
    if (waiting()) waiting().resumes = true;
    save();
  }

  async function requestFor(turn) {
    return {
      // With no model, the server would take an author's own label for a topic.
      question: turn.label && !book.outline?.has_model ? stockWords(turn.label) : turn.question,
      selected_text: turn.selection?.text,
      task: turn.task ?? config.task,
      // Asked again from another page, a question is still about its own page.
      page_url: turn.request?.page_url ?? api.pageUrl(),
      scope: turn.scope ?? (await scope.forRequest()),
    };
  }

  async function ask(turn, onProgress) {
    const retry = chat.turns.includes(turn) || undefined;
    const streamed = { sources: [], claims: [], citations: [] };
    const { resumes, partial: earlier } = turn;
    const own = (controller = new AbortController());
    for (const field of ["answer", "failure", "helpful", "progress", "resumes"]) delete turn[field];
    turn.partial = earlier ?? streamed;
    add(turn);
    unsent = turn;
    await Promise.race([book.identified(), new Promise((resolve) => (own.signal.onabort = resolve))]);
    if (unsent === turn) unsent = undefined;
    const asked = chat;
    if (!asked.turns.includes(turn)) return;

    function onEvent(name, data) {
      if (name === "sources") streamed.sources = data.sources;
      if (name === "claim") {
        streamed.claims.push(data.claim);
        streamed.citations.push(...data.citations.filter(({ n }) => !streamed.citations.some((old) => old.n === n)));
      }
      // Claims that were kept from an earlier try stay until this one has as many.
      if (streamed.claims.length >= turn.partial.claims.length) turn.partial = streamed;
      save(asked);
      onProgress();
    }

    try {
      turn.request = (resumes && turn.request) || (await requestFor(turn));
      save(asked);
      turn.answer = await api.ask({ ...turn.request, session_id: asked.session, retry }, own, onEvent);
      delete turn.partial;
      Object.assign(asked, { session: turn.answer.session_id, book: turn.answer.book ?? config.book });
      // "New chat" came first, so the server has remembered a turn that the reader has deleted.
      if (asked.isDeleted) deletions.add(asked.session, asked.book);
    } catch (failure) {
      const isStopped = own.signal.reason === "stopped";
      turn.failure = isStopped ? { stopped: true } : failure;
      // A stream that failed withdraws its claims. One that the reader ended, by Stop or by a citation, keeps them.
      if (!isStopped && !turn.resumes) turn.partial = earlier;
    }
    save(asked);
  }

  async function rate(turn, helpful, comment) {
    await api.feedback({ answer_id: turn.answer.answer_id, book: turn.answer.book ?? config.book, helpful, comment });
    turn.helpful = helpful;
    save();
  }

  return {
    add,
    ask,
    clear,
    load,
    rate,
    resumeOnNextPage,
    touch,
    hasExpired: () => isStale(chat),
    isWaiting: () => Boolean(waiting()),
    stop: () => controller?.abort("stopped"),
    turns: () => chat.turns,
  };
}

// Sessions that the reader has deleted are kept on a list until the server confirms it, or they expire there.
function createDeletions(api, key) {
  const pending = () => (browser.get(key) ?? []).filter(({ at }) => Date.now() - at < IDLE_MS);

  async function send({ session, book }) {
    const isDone = await api.forget(session, book).catch(({ status }) => status === 404);
    const left = pending().filter((other) => !isDone || other.session !== session);
    browser.set(key, left.length && left);
  }

  function add(session, book) {
    browser.set(key, [...pending(), { session, book, at: Date.now() }]);
    pending().forEach(send);
  }

  addEventListener("online", () => pending().forEach(send));
  // Deferred, so that the page's own scripts can first give a token.
  setTimeout(() => pending().forEach(send));
  return { add };
}
