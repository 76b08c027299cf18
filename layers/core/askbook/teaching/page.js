// The instructor's page. Strings only ever become text nodes, so nothing from a student or a file is markup.

const POLL_MS = 1500;
const UPLOADS_AT_ONCE = 4;
const STAGES = { clean: "Reading the files", chunk: "Checking what changes", embed: "Embedding", upsert: "Indexing" };
const STATES = { open: "Open", hints: "Hints only", hidden: "Hidden" };
const UNREAD = { lost: "Could not be read", "held back": "Held back, since they may be private", skipped: "Skipped" };

const $ = (selector) => document.querySelector(selector);
const bookId = new URLSearchParams(location.search).get("book") ?? "";
const token = takeToken();
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const drawnFrom = new Map();
// What has been changed on "What students see", and not yet saved. Only this is sent, so others' changes stay.
let unsaved = { choices: {}, details: {} };
let book, timer, notesAskedAfter;

// The token leaves the address bar at once, and is kept for a reload. A frame may refuse storage.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) history.replaceState(null, "", location.pathname + location.search);
  try {
    if (given) sessionStorage.setItem(`askbook:teach:${bookId}`, given);
    return sessionStorage.getItem(`askbook:teach:${bookId}`);
  } catch {
    return given;
  }
}

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

// Draws only if `data` has changed, since drawing takes away the focus and is read out again.
function draw(selector, data, render) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(selector) !== key) $(selector).replaceChildren(h("div", {}, render(data)));
  drawnFrom.set(selector, key);
}

const button = (text, action, { label, primary } = {}) =>
  h("button", { type: "button", class: primary && "primary", "aria-label": label, onclick: reporting(action) }, text);
const notice = (tone, ...content) => h("div", { class: `notice ${tone}` }, content);
const row = (...content) => h("div", { class: "row" }, content);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const table = (headings, rows) =>
  h("table", {}, h("thead", {}, h("tr", {}, headings.map((text) => h("th", {}, text)))), h("tbody", {}, rows));
const tableRow = (name, ...cells) => h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => h("td", {}, cell)));

// Wraps what a control does, so that a failure is shown.
function reporting(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    $("#problem").replaceChildren();
    try {
      await action(event);
    } catch (error) {
      $("#problem").replaceChildren(notice("trouble", h("p", {}, error.message)));
      $("#messages").scrollIntoView({ block: "nearest" });
    }
  };
}

// A dialog of our own, since an LMS's frame may not allow confirm().
function isSure(question) {
  $("#sure-question").textContent = question;
  $("#sure").returnValue = "";
  $("#sure").showModal();
  return new Promise((resolve) => ($("#sure").onclose = () => resolve($("#sure").returnValue === "yes")));
}

// ---- The API

async function send(address, options) {
  const isOurs = address.startsWith("/");
  const headers = { ...options.headers, ...(isOurs && token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached. Check the connection and try again.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error?.detail ?? error?.message ?? `The server answered ${response.status}. Try again.`);
}

const address = (path, query) => `/teach/${path}?${new URLSearchParams({ book: bookId, ...query })}`;
const get = (path, query) => send(address(path, query), {});
const post = (path, body = {}) =>
  send(address(path), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })
    .then((response) => response.json());

async function act(path, body) {
  show(await post(path, body));
  $("#messages").scrollIntoView({ block: "nearest" });
}

const refresh = async () => show(await (await get("book")).json());

function show(latest) {
  book = latest;
  const isRunning = book.run?.status === "running";
  $("nav").hidden = false;
  $("#title").textContent = book.details.title || book.live?.title || "A new book";
  document.body.classList.toggle("is-editable", book.editable);
  $("#roll-back").hidden = !book.can_roll_back;
  draw("#status", [book.run, book.live, book.has_changes, book.notes_are_live], renderStatus);
  draw("#files", book.editable ? book.files : book.pages, book.editable ? renderFiles : renderReadPages);
  draw("#reading", [book.unread, book.left_out, book.warnings], renderReading);
  draw("#notes", book.notes, (notes) => notes.map(renderNote));
  drawChoices();
  clearTimeout(timer);
  if (isRunning) timer = setTimeout(reporting(refresh), POLL_MS);
  // A note that was saved during another publish may have missed it. That is tried once for each edition.
  else if (!book.notes_are_live && book.run?.status !== "failed" && notesAskedAfter !== book.live.id) {
    notesAskedAfter = book.live.id;
    reporting(() => act("notes/publish"))();
  }
}

function renderStatus([run, live, hasChanges, notesAreLive]) {
  if (run?.status === "running") return notice("", h("p", {}, `Publishing. ${STAGES[run.stage] ?? "Starting"}…`));
  const error = run?.status === "failed" && h("p", { class: "lines" }, run.error);
  const unchanged = h("p", {}, live ? "Students still have the version from before." : "Nothing is published yet.");
  const discard = button("Discard the changes", () => act("discard"));
  if (error && run.asks.length) {
    const reveals = run.asks.includes("reveal");
    const question = reveals ? "Let students see what was hidden?" : "Publish, although text would be lost?";
    const yes = button(reveals ? "Reveal and publish" : "Publish anyway", () => act("confirm", { run: run.run }), { primary: true });
    return notice("caution", h("p", {}, h("strong", {}, question)), error, unchanged, row(yes, discard));
  }
  if (hasChanges || !notesAreLive || error) {
    const retry = (hasChanges || !notesAreLive) && button("Publish again", () => act(hasChanges ? "publish" : "notes/publish"));
    const title = h("p", {}, h("strong", {}, error ? "The publish failed." : "There are changes that are not published."));
    return notice(error ? "trouble" : "caution", title, error, unchanged, row(retry, hasChanges && discard));
  }
  if (!live) return notice("", h("p", {}, "Nothing is published yet. Add some material to begin."));
  return notice("success", h("p", {}, `Published on ${when(live.published_at)}: ${count(live.pages, "page")}.`));
}

// ---- Material

function renderFiles(files) {
  const rows = Object.entries(files).map(([path, size]) => {
    const chooser = h("input", { type: "file", onchange: reporting(() => replace(path, chooser.files[0])) });
    const remove = async () => (await isSure(`Delete ${path} from the book?`)) && act("change", { delete: [path] });
    const amount = size < 2 ** 20 ? `${Math.ceil(size / 1024)} KiB` : `${(size / 2 ** 20).toFixed(1)} MiB`;
    return tableRow(path, size === null ? "In a zip or export" : amount, [
      button("Replace", () => chooser.click(), { label: `Replace ${path}` }),
      button("Delete", remove, { label: `Delete ${path}` }),
    ]);
  });
  return rows.length > 0 && table(["File", "Size", "Actions"], rows);
}

function renderReadPages(pages) {
  return table(["Page", "File"], pages.filter((page) => page.title).map((page) => tableRow(page.title, page.path)));
}

function renderReading([unread, leftOut, warnings]) {
  function list(title, lines, open) {
    const items = lines.map((line) => h("li", { class: "lines" }, line));
    return lines.length > 0 && h("details", { open }, h("summary", {}, `${title} (${lines.length})`), h("ul", {}, items));
  }
  const ofKind = (kind) => unread.filter((file) => file.kind === kind).map((file) => `${file.path}: ${file.reason}`);
  const parts = leftOut.map((part) => `${part.path}: ${part.what} × ${part.count}${part.where && ` (${part.where})`}`);
  return [
    Object.entries(UNREAD).map(([kind, title]) => list(title, ofKind(kind), kind !== "skipped" || unread.length < 10)),
    list("Left out of files that were read", parts),
    list("Warnings", warnings),
  ];
}

// A file of another kind could not be read under the old name.
function replace(path, file) {
  const suffix = (name) => name.slice(name.lastIndexOf(".")).toLowerCase();
  if (suffix(path) !== suffix(file.name)) throw new Error(`Choose a ${suffix(path)} file, or add this one and delete ${path}.`);
  return upload([[path, file]]);
}

// `chosen` holds [path, File] pairs.
async function upload(chosen) {
  // A folder that has an askbook.toml is a whole book, and that file's patterns start inside the folder.
  const top = chosen.find(([path]) => /^[^/]+\/askbook\.toml$/i.test(path))?.[0].split("/")[0];
  const inBook = (path) => (top && path.startsWith(`${top}/`) ? path.slice(top.length + 1) : path).normalize();
  const files = new Map(chosen.map(([path, file]) => [inBook(path), file]));
  const sizes = Object.fromEntries([...files].map(([path, file]) => [path, file.size]));
  const places = Object.entries(await post("uploads", { files: sizes }));
  if (!places.length) throw new Error("There is nothing to read in that. For a recording, add its captions.");
  const waiting = [...places];
  async function keepUploading() {
    for (let next; (next = waiting.pop()); ) {
      const progress = `Uploading ${places.length - waiting.length} of ${count(places.length, "file")}…`;
      draw("#status", progress, (text) => notice("", h("p", {}, text)));
      await send(next[1].url, { method: "PUT", body: files.get(next[0]) });
    }
  }
  try {
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, keepUploading));
    const details = book.details.timezone ? {} : { timezone: zone };
    await act("change", { add: Object.fromEntries(places.map(([path, { id }]) => [path, id])), details });
  } finally {
    waiting.length = 0;
    show(book);
  }
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...done) => entry.file(...done))]];
  const [reader, found] = [entry.createReader(), []];
  // Each call gives only some of the entries.
  for (let some; (some = await new Promise((...done) => reader.readEntries(...done))).length; ) found.push(...some);
  return (await Promise.all(found.filter(({ name }) => name !== ".git").map(filesIn))).flat();
}

for (const input of document.querySelectorAll("#drop input")) {
  input.onchange = reporting(() => {
    const chosen = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    input.value = "";
    return upload(chosen);
  });
}
$("#drop").ondragleave = () => $("#drop").classList.remove("is-over");
$("#drop").ondragover = (event) => {
  event.preventDefault();
  $("#drop").classList.add("is-over");
};
$("#drop").ondrop = reporting(async (event) => {
  event.preventDefault();
  $("#drop").classList.remove("is-over");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  await upload((await Promise.all(entries.map(filesIn))).flat());
});
$("#roll-back").onclick = reporting(async () => {
  if (await isSure("Go back to the files and settings of the previous version? Your notes stay.")) await act("rollback");
});

// ---- What students see

function drawChoices() {
  const form = $("#choices");
  form.querySelector("fieldset").disabled = !book.editable;
  for (const [name, value] of Object.entries({ ...book.details, ...unsaved.details })) form.elements[name].value = value ?? "";
  draw("#page-list", book.pages, (pages) => pages.length > 0 && table(["Page", "Students see", "From"], pages.map(renderChoice)));
}

function renderChoice(page) {
  const { state, opens_at: opensAt } = unsaved.choices[page.path] ?? page;
  const options = Object.entries(STATES).map(([value, text]) => h("option", { value, selected: value === state }, text));
  const select = h("select", { "aria-label": `Students see ${page.path}`, onchange }, options);
  const local = opensAt && new Date(new Date(opensAt) - new Date(opensAt).getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  const limits = { min: "1971-01-01T00:00", max: "9998-12-31T00:00", disabled: state === "hidden" };
  const date = h("input", { type: "datetime-local", value: local, ...limits, "aria-label": `From: ${page.path}`, onchange });
  function onchange() {
    date.disabled = select.value === "hidden";
    unsaved.choices[page.path] = { state: select.value, opens_at: date.value ? new Date(date.value).toISOString() : null };
  }
  return tableRow([page.title && h("div", { dir: "auto" }, page.title), h("div", { class: page.title && "quiet" }, page.path)], select, date);
}

$("#zone").textContent = zone;
$(".fields").oninput = ({ target }) => (unsaved.details[target.name] = target.value);
$("#choices").onsubmit = reporting(async () => {
  const saved = await post("change", unsaved);
  unsaved = { choices: {}, details: {} };
  show(saved);
  $("#messages").scrollIntoView({ block: "nearest" });
});
$("#download").onclick = reporting(async () => {
  h("a", { download: "askbook.toml", href: URL.createObjectURL(await (await get("askbook.toml")).blob()) }).click();
});

async function showPreview() {
  if (!book.live) return $("#student-frame").replaceChildren();
  const at = $("#view").elements.at.value;
  const { url } = await post("preview", { at: at ? new Date(at).toISOString() : null });
  $("#student-frame").replaceChildren(h("iframe", { title: "The book as a student sees it", src: url }));
}

$("#view").onsubmit = reporting(showPreview);

// ---- Questions and notes

async function showQuestions() {
  const { groups } = await (await get("handoffs")).json();
  const none = h("p", { class: "quiet" }, "None is waiting. Students can send you a question that the book did not answer.");
  draw("#handoffs", groups, () => (groups.length ? groups.map(renderGroup) : none));
}

// The questions of a group are only likely to mean the same, so the instructor can leave any out.
function renderGroup(group) {
  const boxes = group.map(({ id }) => h("input", { type: "checkbox", checked: true, value: id, hidden: group.length === 1 }));
  const chosen = () => group.filter((_, index) => boxes[index].checked);
  const ids = () => chosen().map(({ id }) => id);
  const detail = (name, text) => text && h("p", { class: "quiet lines" }, `${name}: `, h("bdi", {}, text));
  const items = group.map((one, index) => [
    h("p", {}, h("label", {}, boxes[index], " ", h("strong", { dir: "auto" }, one.question))),
    h("blockquote", {}, detail("Comment", one.handoff), detail("About", one.about), detail("After", one.earlier), detail("Was told", one.answer)),
  ]);
  const dismiss = () => act("handoffs/dismiss", { ids: ids() }).then(showQuestions);
  const answer = button("Answer", () => edit({ answers: ids() }, chosen()[0]?.question), { primary: true });
  const asked = h("span", { class: "quiet" }, `Asked ${count(group.length, "time")}, last on ${when(group.at(-1).asked_at)}`);
  return h("div", { class: "card" }, items, row(answer, button("Dismiss", dismiss), asked));
}

function renderNote(note) {
  async function withdraw() {
    if (await isSure(`Withdraw “${note.title}”?`)) await act("notes/withdraw", { ids: [note.id] }).then(showQuestions);
  }
  const actions = row(
    button("Edit", () => edit(note), { label: `Edit ${note.title}` }),
    button("Withdraw", withdraw, { label: `Withdraw ${note.title}` }),
  );
  return h("div", { class: "card" }, h("h3", { dir: "auto" }, note.title), h("p", { class: "lines", dir: "auto" }, note.text), actions);
}

// The title does not start as the student's question, so that their words reach others only on purpose.
function edit(note, question = "") {
  const [dialog, form, problem] = [$("#editor"), $("#editor form"), $("#editor [role=alert]")];
  const { title, text, cancel } = form.elements;
  [title.value, text.value, problem.textContent] = [note.title ?? "", note.text ?? "", ""];
  Object.assign($("#editor blockquote"), { textContent: question, hidden: !question });
  cancel.onclick = () => dialog.close();
  form.onsubmit = reporting(async () => {
    // Inert, so that a second click cannot save a second note.
    form.inert = true;
    try {
      await act("notes/save", { ...note, title: title.value, text: text.value });
    } catch (error) {
      return (problem.textContent = error.message);
    } finally {
      form.inert = false;
    }
    dialog.close();
    await showQuestions();
  });
  dialog.showModal();
}

$("#new-note").onclick = () => edit({});

// ---- The report

async function showReport() {
  const { used, limit } = book.budget;
  $("#budget").textContent = `Paid answers today, in all books: ${used.toLocaleString("en")} of ${limit.toLocaleString("en")}.`;
  const html = await (await get("report.html", { days: $("#days").value })).text();
  const report = new DOMParser().parseFromString(html, "text/html");
  const student = book.live && (await post("preview").then(({ url }) => new URL(url, location.href), () => null));
  // A link by path alone is to a page that only askbook shows. It opens in a new tab, which needs a token.
  const holders = [report, ...Array.from(report.querySelectorAll("template"), (rest) => rest.content)];
  for (const link of student ? holders.flatMap((holder) => [...holder.querySelectorAll('a[href^="/"]')]) : []) {
    const path = link.getAttribute("href").replace(/^\/read(?=\/)|[?#].*/g, "");
    link.setAttribute("href", `/read${path}${student.search}${student.hash}`);
  }
  report.head.append(h("base", { target: "_blank" }));
  const srcdoc = `<!doctype html>${report.documentElement.outerHTML}`;
  const sandbox = "allow-scripts allow-popups allow-popups-to-escape-sandbox";
  $("#report-frame").replaceChildren(h("iframe", { title: "What students asked", sandbox, srcdoc }));
}

$("#days").onchange = reporting(showReport);

// ---- Screens

async function showScreen() {
  if (location.hash.startsWith("#token=")) return location.reload();
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const name = current.hash.slice(1);
  await refresh();
  for (const link of links) link.setAttribute("aria-current", link === current);
  for (const section of document.querySelectorAll("section")) section.hidden = section.dataset.screen !== name;
  await { preview: showPreview, questions: showQuestions, report: showReport }[name]?.();
}

addEventListener("hashchange", reporting(showScreen));
reporting(showScreen)();
