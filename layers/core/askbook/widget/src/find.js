// Finds the words that a `#section:~:text=[prefix-,]start[,end]` link names.

export function sectionOf(url) {
  return document.getElementById(decode(url.hash.slice(1).split(":~:")[0]));
}

// Gives { range, isFirst }, or null. The same words may stand earlier on the page, so the section is searched first.
export function findQuote(url) {
  const terms = url.hash.split(":~:text=")[1]?.split(",") ?? [];
  if (terms[0]?.endsWith("-")) terms[0] = terms[0].slice(0, -1);
  else terms.unshift("");
  const [prefix, start, end] = terms.map((term) => fold(decode(term)));
  if (!start) return null;
  const { text, pieces, sectionAt } = readPage(sectionOf(url));
  const [inSection, first] = [sectionAt, 0].map((from) => text.indexOf(prefix + start, from));
  const startAt = Math.max(inSection, first) + prefix.length;
  const endAt = end ? text.indexOf(end, startAt + start.length) : startAt;
  if (first < 0 || endAt < 0) return null;
  const range = new Range();
  const [lastNode, lastOffset] = locate(pieces, endAt + (end || start).length - 1);
  range.setStart(...locate(pieces, startAt));
  range.setEnd(lastNode, lastOffset + 1);
  return { range, isFirst: inSection <= first };
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Drops white space, and evens out case and quotation marks; every other character keeps a length of one.
function fold(text) {
  return text
    .replace(/[\s\u00ad\u200b]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

function readPage(section) {
  const isProse = (node) =>
    /^(script|style|noscript)$/.test(node.localName) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, isProse);
  const page = { text: "", pieces: [], sectionAt: 0 };
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node === section) page.sectionAt = page.text.length;
    if (node.nodeType !== Node.TEXT_NODE) continue;
    page.pieces.push({ node, at: page.text.length });
    page.text += fold(node.data);
  }
  return page;
}

// The text node and offset of a character of the folded page.
function locate(pieces, index) {
  const { node, at } = pieces.findLast((piece) => piece.at <= index);
  let offset = 0;
  for (let seen = at; seen <= index; offset++) seen += fold(node.data[offset]).length;
  return [node, offset - 1];
}
