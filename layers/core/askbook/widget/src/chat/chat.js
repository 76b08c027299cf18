// What the panel holds: the conversation so far, and the box for the next question.

import { createConversation } from "../client/conversation.js";
import { createScope } from "../client/scope.js";
import { fillWith, h, iconButton, setLabel } from "../common/dom.js";
import { tab } from "../common/storage.js";
import { localize, t } from "../common/strings.js";
import { directionOf } from "../markdown/render.js";
import { createAnnouncer } from "./announcer.js";
import { renderAnswer, renderPartial } from "./answer.js";
import { createComposer, renderSelection } from "./composer.js";
import { createHandoffs } from "./handoff.js";
import { renderFailure, renderOldEdition } from "./notices.js";
import { createScopePicker } from "./scope-picker.js";
import { createStudy } from "./study.js";
import { createTaskButtons, taskTurn } from "./tasks.js";
import { renderWelcome } from "./welcome.js";

const touchScreen = matchMedia("(pointer: coarse)");

export function createChat(services, link) {
  const { config, book, credentials } = services;
  const scope = createScope(book, config);
  const conversation = createConversation(services, scope);
  const study = createStudy(services, link);
  const handoffs = createHandoffs(services);
  const picker = createScopePicker(book, scope);
  const tasks = createTaskButtons(book, ask);
  const announcer = createAnnouncer();
  const composer = createComposer(() => book.tabKey("draft"), { onAsk, onStop: conversation.stop }, tasks.element, picker.toggle);
  const saveButton = iconButton("download", "", () => study.saveChat(conversation.turns()).catch(console.warn));
  const welcome = h("div", { class: "welcome" });
  const log = h("div", { role: "log", "aria-live": "off" });
  const scroller = h("div", { class: "scroller", onscroll: rememberScroll }, welcome, log);
  const elements = new WeakMap();
  let drawn = false;
  let welcomeState;

  // A selection that is sent with no words is explained, or gets a hint where the author asks for hints.
  function onAsk(question, selection) {
    ask({ ...(question ? { question } : taskTurn(config.task === "hint" ? "hint" : "answer", "explain")), selection });
  }

  // A question that cannot be sent now is left in the box.
  function ask(turn) {
    if (!composer.accepts(turn.question)) return composer.fill(turn.question, turn.selection);
    if (conversation.hasExpired()) load();
    send(turn);
  }

  function send(turn) {
    if (conversation.isWaiting()) return;
    picker.close();
    getAnswer(turn);
    showLast(turn);
    announcer.say(t("searching"));
  }

  async function getAnswer(turn) {
    await conversation.ask(turn, () => drawReply(turn));
    if (!conversation.turns().includes(turn)) return;
    if (turn.answer) book.see(turn.answer);
    if (!drawn) return;
    // The focus is left alone if the reader has gone on typing, or gone back to the page.
    drawReply(turn, composer.isEmpty() && (composer.form.matches(":focus-within") || log.matches(":focus-within")));
    const count = turn.answer?.quiz.length;
    announcer.sayReply(elements.get(turn).lastChild, count ? t("quizPlace", { number: 1, count }) : "");
    if (turn.answer) book.loadOutline().then(refresh);
  }

  function showLast(turn) {
    const kept = conversation.turns().map((each) => elements.get(each));
    for (const element of [...log.children]) if (!kept.includes(element) || element === elements.get(turn)) element.remove();
    log.append(renderTurn(turn));
    refresh();
    scrollToTurn();
    rememberScroll();
    // On a touch screen, focusing the box would raise the keyboard over the answer.
    if (touchScreen.matches) log.lastChild.focus({ preventScroll: true });
    else composer.focus();
  }

  function drawReply(turn, takeFocus) {
    const element = elements.get(turn);
    if (!element?.isConnected) return;
    const hadFocus = element.lastChild.matches(":focus-within");
    element.lastChild.replaceWith(renderReply(turn, takeFocus));
    if (hadFocus) element.focus({ preventScroll: true });
    if (takeFocus) element.querySelector(".sign-in input")?.focus();
    refresh();
  }

  function renderTurn(turn) {
    const question = h("h3", { dir: directionOf(turn.question) }, turn.question);
    const asked = h("div", { class: "question" }, turn.selection && renderSelection(turn.selection), question);
    elements.set(turn, h("div", { class: "turn", tabindex: -1 }, asked, renderReply(turn)));
    return elements.get(turn);
  }

  function actionsFor(turn, takeFocus) {
    return {
      ask,
      link,
      loadFigure: services.api.figure,
      rate: (helpful, comment) => conversation.rate(turn, helpful, comment),
      renderHandoff: () => handoffs.renderOffer(turn),
      renderQuiz: () => study.renderQuiz(turn, conversation.touch, takeFocus),
      retry: () => send(turn),
      reword: () => composer.fill(turn.question, turn.selection),
      signIn: credentials.setCode,
    };
  }

  function renderReply(turn, takeFocus) {
    const actions = actionsFor(turn, takeFocus);
    if (turn.answer) return renderAnswer(turn, actions);
    if (!turn.failure) return renderPartial(turn.partial, actions);
    const failure = renderFailure(turn.failure, actions);
    return turn.partial?.claims.length ? renderPartial(turn.partial, actions, failure) : failure;
  }

  // Brings everything but the replies up to date.
  function refresh() {
    if (!drawn) return;
    const turns = conversation.turns();
    welcome.hidden = turns.length > 0;
    saveButton.hidden = !turns.some((turn) => turn.answer);
    composer.setWaiting(conversation.isWaiting());
    tasks.refresh(turns, conversation.isWaiting());
    picker.refresh();
    if (!turns.length) drawWelcome();
    for (const turn of turns) {
      const reply = elements.get(turn)?.lastChild;
      const mark = reply?.querySelector(".old");
      if (!turn.answer?.citations.length || !book.isOld(turn.answer)) mark?.remove();
      else if (!mark) reply?.prepend(renderOldEdition(actionsFor(turn)));
    }
  }

  // Draws only when the result would differ, since redrawing takes the focus and a half-typed class code.
  function drawWelcome() {
    const isLocked = [401, 429].includes(book.failure?.status);
    const quiz = study.unfinishedQuiz();
    const state = JSON.stringify(isLocked ? book.failure : [book.outline?.starters ?? [], book.outline?.logs_questions === false, Boolean(quiz)]);
    if (state === welcomeState) return;
    welcomeState = state;
    const hadFocus = welcome.matches(":focus-within");
    const resumeQuiz = quiz && (() => resume(study.unfinishedQuiz() ?? quiz));
    const actions = { ask, resumeQuiz, retry: signedIn, signIn: credentials.setCode };
    fillWith(welcome, isLocked ? renderFailure(book.failure, actions) : renderWelcome(book, config, actions));
    const codeBox = welcome.querySelector("input");
    if (codeBox && (hadFocus || (composer.isEmpty() && composer.form.matches(":focus-within")))) codeBox.focus();
    else if (hadFocus) composer.focus();
  }

  function resume(turn) {
    conversation.add(turn);
    showLast(turn);
    drawReply(turn, true);
  }

  // Repeats the question, or the request for the outline, that was refused for lack of a code or token.
  async function signedIn() {
    if (!drawn) return;
    const last = conversation.turns().at(-1);
    if (last?.failure?.status === 401) return send(last);
    await book.loadOutline();
    if (book.failure) welcomeState = undefined;
    refresh();
  }

  // By default to the start of the last turn, where its answer is read from.
  function scrollToTurn({ fromEnd, offset } = { fromEnd: 1, offset: 0 }) {
    scroller.scrollTop = ([...log.children].at(-fromEnd)?.offsetTop ?? 0) + offset;
  }

  // Counted from the end, since the oldest turns of a long chat are not stored.
  function rememberScroll() {
    if (!scroller.clientHeight) return;
    const turns = [...log.children];
    const index = Math.max(0, turns.findLastIndex((turn) => turn.offsetTop <= scroller.scrollTop + 1));
    const place = turns[index] && { fromEnd: turns.length - index, offset: scroller.scrollTop - turns[index].offsetTop };
    tab.set(book.tabKey("scroll"), place);
  }

  function restoreScroll() {
    scrollToTurn(tab.get(book.tabKey("scroll")) ?? undefined);
  }

  // Drawing waits for the panel to open, since a stored answer may need math.
  function draw() {
    drawn = true;
    welcomeState = undefined;
    log.replaceChildren(...conversation.turns().map(renderTurn));
    composer.restore();
    refresh();
    restoreScroll();
  }

  function load() {
    conversation.load();
    const last = conversation.turns().at(-1);
    if (last?.resumes && !last.answer && !last.failure?.stopped) getAnswer(last);
    if (drawn) draw();
  }

  async function shown() {
    if (conversation.hasExpired()) load();
    if (drawn) restoreScroll();
    else draw();
    // The outline is fetched after the check and not beside it, so that a cold start is paid once.
    await book.check();
    await pageChanged();
    await handoffs.showReplies(composer.focus);
  }

  async function pageChanged() {
    refresh();
    await book.identified();
    await book.loadOutline();
    refresh();
  }

  function startAgain() {
    conversation.clear();
    picker.close();
    draw();
    composer.fill("");
  }

  credentials.watch(signedIn);
  book.watch(load);
  localize(() => {
    log.setAttribute("aria-label", t("conversation"));
    setLabel(saveButton, t("saveChat"));
    if (drawn) draw();
  });
  return {
    elements: [handoffs.replies, scroller, picker.sheet, composer.form, announcer.element],
    ask,
    focus: composer.focus,
    load,
    onLeave: conversation.resumeOnNextPage,
    pageChanged,
    saveButton,
    shown,
    startAgain,
  };
}
