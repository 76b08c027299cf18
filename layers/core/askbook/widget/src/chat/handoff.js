// "Ask the instructor", and the instructor's replies.

import { button, fillWith, h, icon } from "../common/dom.js";
import { browser } from "../common/storage.js";
import { t } from "../common/strings.js";
import { renderMarkdown } from "../markdown/render.js";
import { renderContact } from "./notices.js";

const COMMENT_LIMIT = 2000;
const MOST_WAITING = 40;
const WAITING_MS = 60 * 24 * 3600 * 1000;

// The server does not know who asked. This browser keeps the ids of its hand-offs until their replies have been read.
export function createHandoffs({ api, book, config }) {
  const key = `handoffs:${config.api}`;
  const waiting = () => (browser.get(key) ?? []).filter(({ at }) => Date.now() - at < WAITING_MS);
  const keep = (list) => browser.set(key, list.length && list.slice(-MOST_WAITING));
  const replies = h("div", { class: "replies", role: "status" });

  // `contact` is shown here unless the refusal above already has it.
  function renderOffer({ answer }) {
    if (book.outline?.logs_questions === false) return false;
    const box = h("div", { class: "handoff", tabindex: -1 });
    const sent = () => fillWith(box, h("p", { class: "note", role: "status" }, icon("check"), t("handoffSent")));
    const comment = h("textarea", { dir: "auto", rows: 2, maxlength: COMMENT_LIMIT });
    const problem = h("p", { class: "problem", role: "alert" });

    function open() {
      const contact = !answer.contact && book.outline?.contact;
      const label = h("label", {}, t("handoffComment"), comment);
      const send = h("button", { class: "action" }, t("handoffSend"));
      fillWith(box, h("form", { onsubmit }, h("p", {}, t("handoffPromise")), contact && renderContact(contact), label, problem, send));
      comment.focus();
    }

    async function onsubmit(event) {
      event.preventDefault();
      try {
        await api.handOff({ answer_id: answer.answer_id, book: answer.book, comment: comment.value });
      } catch ({ status, message }) {
        problem.textContent = (status < 500 && message) || t("notSent");
        return;
      }
      keep([...waiting(), { id: answer.answer_id, book: answer.book, at: Date.now() }]);
      sent();
      box.focus();
    }

    if (waiting().some(({ id }) => id === answer.answer_id)) sent();
    else box.append(button("action", open, t("handoff")));
    return box;
  }

  function renderReply({ answer_ids: ids, title, text }, onRead) {
    function read() {
      keep(waiting().filter(({ id }) => !ids.includes(id)));
      reply.remove();
      onRead();
    }
    const words = h("div", { class: "content" }, h("p", { dir: "auto" }, h("b", {}, title)), renderMarkdown(text));
    const body = h("div", {}, h("strong", {}, t("handoffReply")), words, button("action", read, t("handoffRead")));
    const reply = h("div", { class: "notice neutral" }, icon("check"), body);
    return reply;
  }

  // A failure is not shown: the next opening tries again.
  async function showReplies(onRead) {
    const id = book.outline?.book;
    const ids = waiting().filter((one) => one.book === id).map((one) => one.id);
    const found = ids.length ? await api.replies(ids, id).catch(() => null) : null;
    fillWith(replies, found?.notes.map((note) => renderReply(note, onRead)));
  }

  return { renderOffer, replies, showReplies };
}
