// The line under the question box that names the scope, and the list of choices that it unfolds.

import { button, fillWith, h, icon } from "../common/dom.js";
import { t } from "../common/strings.js";
import { renderInline } from "../markdown/render.js";
import { groupConsecutive } from "./sources.js";

export function createScopePicker(book, scope) {
  const toggle = button("quiet scope", () => (sheet.hidden ? open() : close()));
  const sheet = h("form", { class: "picker", hidden: "", onchange, onsubmit });
  const pages = () => book.outline.pages;
  const field = (name) => [...sheet.querySelectorAll(`[name="${name}"]`)];

  function refresh() {
    toggle.hidden = !(book.outline?.pages.length > 1);
    toggle.setAttribute("aria-expanded", !sheet.hidden);
    if (toggle.hidden) return;
    const { thisPage, within = [], upTo } = scope.choice();
    const titleOf = (path) => pages().find((page) => page.path === path)?.title ?? path;
    const names = [
      within.length > 1 ? t("scopeCount", { count: within.length }) : within.length && titleOf(within[0]),
      upTo && t("scopeUpTo", { title: titleOf(upTo) }),
    ].filter(Boolean);
    toggle.classList.toggle("narrowed", names.length > 0);
    const name = h("bdi", {}, renderInline(thisPage ? t("scopePage") : names.join(", ") || t("scopeAll")));
    fillWith(toggle, h("span", {}, t("scope"), " ", name), icon("down"));
  }

  function open() {
    const { thisPage, within = [], upTo } = scope.choice();
    const kind = thisPage ? "thisPage" : within.length ? "within" : upTo ? "upTo" : "all";
    const radio = (value, label) => option("radio", "kind", value, value === kind, label);
    const last = pages().find(({ path }) => path === upTo) ?? book.thisPage() ?? pages()[0];
    const choices = pages().map((page) => h("option", { value: page.path, selected: page === last && "" }, nameOf(page)));
    fillWith(
      sheet,
      h(
        "fieldset",
        {},
        h("legend", {}, t("scope")),
        radio("all", t("scopeAll")),
        book.thisPage() && radio("thisPage", t("scopePage")),
        radio("upTo", t("scopeRead")),
        h("select", { name: "upTo", "aria-label": t("scopeRead") }, choices),
        radio("within", t("scopeChapters")),
        h("div", { class: "chapters" }, renderChapters(within)),
      ),
      h("button", { class: "action" }, t("done")),
    );
    sheet.hidden = false;
    showKind(kind);
    sheet.querySelector(":checked").focus();
  }

  // Pages that share a numbered part, such as "Module 2", can be ticked together.
  function renderChapters(within) {
    const isChosen = ({ path }) => within.some((start) => path.startsWith(start));
    return groupConsecutive(pages(), (page) => page.place?.[0] ?? page.path).map((group) => {
      const boxes = group.map((page) => option("checkbox", "page", page.path, isChosen(page), nameOf(page)));
      if (group.length === 1) return boxes;
      return h("div", { class: "part" }, option("checkbox", "part", "", group.every(isChosen), group[0].place[0]), boxes);
    });
  }

  function showKind(kind) {
    field("upTo")[0].hidden = kind !== "upTo";
    sheet.querySelector(".chapters").hidden = kind !== "within";
    for (const part of field("part")) {
      const ticks = pagesOfPart(part).map((box) => box.checked);
      part.checked = ticks.every(Boolean);
      part.indeterminate = !part.checked && ticks.some(Boolean);
    }
    refresh();
  }

  function onchange({ target }) {
    if (target.name === "part") for (const box of pagesOfPart(target)) box.checked = target.checked;
    const form = new FormData(sheet);
    const kind = form.get("kind");
    const values = { thisPage: true, upTo: form.get("upTo"), within: form.getAll("page") };
    scope.choose({ [kind]: values[kind] });
    showKind(kind);
  }

  function onsubmit(event) {
    event.preventDefault();
    close();
    toggle.focus();
  }

  function close() {
    sheet.hidden = true;
    refresh();
  }

  sheet.addEventListener("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), onsubmit(event)));
  toggle.hidden = true;
  return { close, refresh, sheet, toggle };
}

function option(type, name, value, checked, label) {
  return h("label", {}, h("input", { type, name, value, checked: checked && "" }), h("bdi", {}, label));
}

function pagesOfPart(box) {
  return [...box.closest(".part").querySelectorAll('[name="page"]')];
}

function nameOf({ place, title }) {
  const number = place?.at(-1);
  return !number || title.includes(number.match(/[\d.]+/)?.[0] ?? number) ? title : `${number}: ${title}`;
}
