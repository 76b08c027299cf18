// Shares the window with the site: makes room for the docked panel, and keeps the launcher in view and off the
// site's own buttons and menus.

import { adopt, styleSheet } from "../common/dom.js";
import { readPlace, returnTo } from "./place.js";
import themeRules from "../../styles/themes.css";

// Running text is most of a page and holds no fixed elements, so the search for those skips it.
const TEXT = /^(p|pre|table|svg|ul|ol|dl|h\d|script|style)$/;
const LARGEST_BUTTON = 160;
const GAP = 12;
// From this width up, a column that unfolds is a sidebar beside the text and not a menu over it.
const SIDEBAR_WINDOW = 1000;

export function createLayout(side) {
  const sheet = styleSheet("");
  let reserved = 0;
  let moves = [];
  let beforeClick, isMenuOpen;

  // Narrows the page by `width` pixels. Zero gives the room back.
  function reserve(width) {
    if (width !== reserved) {
      reserved = width;
      const place = readPlace();
      const scrollbar = innerWidth - document.documentElement.clientWidth;
      const room = `--askbook-room: ${width}px; --askbook-page: calc(100vw - ${width + scrollbar}px)`;
      const root = `:root { margin-${side}: ${width}px !important; width: auto !important; ${room} }`;
      sheet.replaceSync(width ? `@media screen { ${root} ${themeRules} }` : "");
      adopt(document, sheet);
      if (place.y) returnTo(place);
    }
    for (const move of moves) move.cancel();
    // A finished animation styles an element without touching attributes that the site's framework owns.
    moves = (width ? fixedElements() : []).flatMap((element) => {
      const style = styleToClear(element, width, side);
      return style ? element.animate([style, style], { fill: "forwards" }) : [];
    });
  }

  function placeLauncher(launcher) {
    avoidButtons(launcher);
    // A menu is an overlay that a click has brought up. One that was already there is part of the page's frame.
    const isSameView = beforeClick?.view === viewName();
    isMenuOpen = isSameView && overlays().some((overlay) => !beforeClick.overlays.includes(overlay));
    launcher.style.visibility = isMenuOpen ? "hidden" : "";
  }

  addEventListener("click", () => isMenuOpen || (beforeClick = { view: viewName(), overlays: overlays() }), true);
  return { placeLauncher, reserve };
}

function viewName() {
  return `${location.pathname} ${innerWidth}`;
}

// The tall fixed elements that are uppermost somewhere along the bottom of the screen, where the launcher is.
function overlays() {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  const uppermost = [0.1, 0.5, 0.9].map((share) =>
    document.elementsFromPoint(offsetLeft + width * share, offsetTop + height - 40).find((element) => !element.shadowRoot),
  );
  const fixedAround = (element) =>
    element && (getComputedStyle(element).position === "fixed" ? element : fixedAround(element.parentElement));
  const isLarge = (element) => element.offsetHeight > height / 2 && (width < SIDEBAR_WINDOW || element.offsetWidth > width / 2);
  return uppermost.map(fixedAround).filter((element) => element && isLarge(element));
}

// Lifts the launcher above any small fixed control in its corner, such as "back to top", even one that is faded out.
function avoidButtons(launcher) {
  launcher.style.marginBottom = "";
  const own = boxOf(launcher);
  const tops = fixedElements()
    .map(boxOf)
    .filter((box) => box.width && box.height < LARGEST_BUTTON && box.bottom > own.top && box.top < own.bottom)
    .filter((box) => box.right > own.left && box.left < own.right)
    .map((box) => box.top);
  if (tops.length) launcher.style.marginBottom = `${own.bottom - Math.min(...tops) + GAP}px`;
}

// Gives the style sheet the edges of what the reader sees, and returns the function that measures them. A phone lays
// out fixed elements in a window as wide as the page's widest line, and its keyboard covers that window without shrinking it.
export function followViewport(root) {
  function measure() {
    const { offsetLeft: left, offsetTop: top, width, height, scale } = visualViewport;
    root.style.setProperty("--visible-height", `${height * scale}px`);
    // A reader who zooms in wants the widget magnified with the page, so it stays where it was.
    if (scale > 1.01) return;
    const { scrollWidth, clientWidth } = document.documentElement;
    const edges = { left: `${left}px`, top: `${top}px`, right: `${left + width}px`, bottom: `${top + height}px`, scale: 1 / scale };
    for (const [name, value] of Object.entries(edges)) root.style.setProperty(`--view-${name}`, scrollWidth > clientWidth ? value : "");
  }

  for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, measure);
  measure();
  return measure;
}

// Fixed elements ignore the page's margin, so those that reach under the panel are narrowed or moved.
function styleToClear(element, room, side) {
  const { left, right, width } = boxOf(element);
  const overlap = side === "left" ? room - left : right - (document.documentElement.clientWidth - room);
  if (!width || overlap <= 0 || right <= 0 || left >= innerWidth) return null;
  if (width < innerWidth / 2) return { translate: `${side === "left" ? room : -room}px` };
  const narrowed = { maxWidth: `${width - overlap}px`, minWidth: "0px", boxSizing: "border-box" };
  return { ...narrowed, left: `${Math.max(left, side === "left" ? room : 0)}px`, right: "auto", width: `${width}px` };
}

function fixedElements(parent = document.body, found = []) {
  for (const element of parent?.children ?? []) {
    if (TEXT.test(element.localName)) continue;
    const { position, display } = getComputedStyle(element);
    if (position === "fixed") found.push(element);
    else if (display !== "none") fixedElements(element, found);
  }
  return found;
}

// Where a fixed element is before any transform, which sites use to hide it.
function boxOf({ offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height }) {
  return { left, top, width, height, right: left + width, bottom: top + height };
}
