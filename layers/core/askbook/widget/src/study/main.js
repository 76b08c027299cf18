// The entry of study.js. `kit` holds the parts of widget.js that it needs; chat/study.js lists them.

import { cardsOf, markdownOf, saveFile } from "./files.js";
import { runQuiz } from "./quiz.js";
import english from "../../locales/en.json";
import quizStyles from "../../styles/quiz.css";

export const styles = quizStyles;

export function start(given) {
  // A self-hosted widget.js from an earlier release throws on a key that it lacks.
  function t(key, values = {}) {
    try {
      return given.t(key, values);
    } catch {
      return english[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
    }
  }

  const kit = { ...given, t };
  const saveCards = (answer) => saveFile("askbook-cards.txt", "text/plain", cardsOf(answer, kit));
  return {
    runQuiz: (...parts) => runQuiz({ ...kit, saveCards }, ...parts),
    saveChat: (turns) => saveFile("askbook-chat.md", "text/markdown", markdownOf(turns, kit)),
  };
}
