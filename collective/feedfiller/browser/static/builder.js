// The connector builder. The description's text is its only state, beside the id of the fetched page.
import { Picker } from "./picker.js";
import { post } from "./post.js";

const TYPING_MILLISECONDS = 700;
const ASKING_MILLISECONDS = 400;
const PATIENCE_MILLISECONDS = 120_000;

const $ = (id) => document.getElementById(id);
const builder = $("teach");
const picker = new Picker($("frame"), $("crumbs"), { onPick });
const undoTexts = [];
let text = $("text").value;
let savedText = text;
let name = builder.dataset.name;
let page = { id: "", address: "", view: "start" };
// The last click, with the text from before it, so that the choice can be adjusted.
let click = null;
let steps = Promise.resolve();
let pending = 0;
let typing = null;
let lastRun = 0;

async function ask(action, fields) {
  try {
    const { url, token } = builder.dataset;
    return await post(url, token, action, { name, page: page.id, ...fields });
  } catch {
    return { mistake: builder.dataset.failed };
  }
}

// The worker does the fetching, so we ask until it is done, or until nobody waits for it.
async function waitFor(action, fields, isWanted = () => true) {
  const { id, mistake } = await ask(action, fields);
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  let answer = { mistake };
  while (!answer.mistake && !answer.result && isWanted()) {
    await new Promise((resolve) => setTimeout(resolve, ASKING_MILLISECONDS));
    answer = Date.now() < deadline ? await ask("ask", { id }) : { mistake: builder.dataset.slow };
  }
  return { id, ...answer, result: answer.result ?? { problem: answer.mistake } };
}

// One at a time, because each starts from the text that the last one left.
function step(work) {
  if (typing) typed();
  pending += 1;
  builder.ariaBusy = "true";
  steps = steps.then(work).catch(reportError).then(() => (builder.ariaBusy = String(--pending > 0)));
}

async function show(answer, { undoable = true } = {}) {
  showMistake(answer.unstarted && answer.address ? "" : answer.mistake);
  if (answer.text === undefined) return;
  if (answer.text !== text) {
    if (undoable) undoTexts.push(text);
    text = answer.text;
    $("saved").hidden = true;
  }
  if (!typing && $("text").value !== text) $("text").value = text;
  if (answer.url !== undefined) $("url").value = answer.url;
  $("undo").disabled = !undoTexts.length;
  $("save").disabled = $("run").disabled = Boolean(answer.mistake);
  if (answer.address && answer.address !== page.address) return load(answer.address);
  if (answer.clickable !== undefined) showView(answer.clickable ? page.view : "text");
  if (page.view === "page") picker.mark(answer.marks ?? {});
  if (answer.needs_run) run();
  else showResult(answer.result ?? {});
}

async function load(address) {
  endChoice();
  showView("loading");
  const { id, result, outline, source } = await waitFor("fetch", { address });
  page = { id, address, view: result.problem ? "unloaded" : outline ? "page" : "source" };
  $("unloaded").textContent = result.problem ?? "";
  $("source").textContent = source ?? "";
  showView(page.view);
  if (outline) await picker.draw(outline);
  await show(await ask("read", { text }));
}

async function run() {
  const mine = ++lastRun;
  $("running").hidden = false;
  const { result } = await waitFor("run", { text }, () => mine === lastRun);
  if (mine === lastRun) showResult(result);
}

function showView(view) {
  for (const part of builder.querySelectorAll("[data-shown]")) {
    part.hidden = part.dataset.shown !== view;
  }
  // With no page to click on, the text takes its room.
  const pane = $(view === "text" ? "listing" : "side");
  if ($("editor").parentElement === pane) return;
  const hadFocus = document.activeElement === $("text");
  view === "text" ? pane.append($("editor")) : pane.prepend($("editor"));
  if (hadFocus) $("text").focus();
}

function showMistake(mistake) {
  $("mistake").hidden = !mistake;
  $("mistake").textContent = mistake ?? "";
}

function showResult({ problem, remarks = [], count, sections = [], entries = [] }) {
  lastRun += 1;
  $("running").hidden = true;
  $("count").textContent = count === undefined ? "" : `(${count})`;
  $("remarks").textContent = [problem, ...remarks].filter(Boolean).join("\n");
  $("remarks").hidden = !$("remarks").textContent;
  $("sections").hidden = !sections.length;
  $("sections").lastElementChild.textContent = sections
    .map(({ id, title }) => (id === title.toLowerCase() ? title : `${title} (${id})`))
    .join(", ");
  $("entries").replaceChildren(...entries.map(entryRow));
}

function entryRow({ lines, ...texts }) {
  const row = $("entry").content.firstElementChild.cloneNode(true);
  texts.lines = lines.map((line) => line.join(": ")).join("\n");
  for (const part of row.children) part.textContent = texts[part.dataset.part];
  return row;
}

function endChoice() {
  picker.clear();
  $("options").hidden = true;
}

function onPick(number, { adjusts }) {
  const tool = builder.querySelector("[name=tool]:checked").value || $("own").value.trim();
  step(() => {
    if (!adjusts) click = { text, tool };
    click.number = number;
    return pick();
  });
}

async function pick(choice = "") {
  const answer = await ask("pick", { ...click, choice });
  await show(answer, { undoable: text === click.text });
  const options = (answer.options ?? []).map(
    ({ selector }) => new Option(selector, selector, false, selector === answer.choice),
  );
  $("options").replaceChildren(...options);
  $("options").hidden = options.length < 2;
}

function typed() {
  clearTimeout(typing);
  typing = null;
  const written = $("text").value;
  step(async () => show({ text: written, ...(await ask("read", { text: written })) }));
}

$("text").oninput = () => {
  endChoice();
  clearTimeout(typing);
  typing = setTimeout(typed, TYPING_MILLISECONDS);
};
$("point").onsubmit = (event) => {
  event.preventDefault();
  const url = $("url").value;
  step(async () => {
    page.address = "";
    await show(await ask("point", { text, url }));
  });
};
$("options").onchange = ({ target: { value } }) => step(() => pick(value));
$("run").onclick = () => step(() => void run());
$("undo").onclick = () => {
  endChoice();
  step(async () => {
    const earlier = undoTexts.pop() ?? text;
    await show({ text: earlier, ...(await ask("read", { text: earlier })) }, { undoable: false });
  });
};
$("save").onclick = () =>
  step(async () => {
    const answer = await ask("save", { text });
    showMistake(answer.mistake);
    if (answer.mistake) return;
    [name, savedText] = [answer.name, text];
    $("line").textContent = answer.line;
    $("saved").hidden = false;
    history.replaceState(null, "", `?${new URLSearchParams({ name })}`);
  });
for (const radio of builder.querySelectorAll("[name=tool]")) {
  radio.onchange = () => {
    endChoice();
    $("own").hidden = Boolean(radio.value);
  };
}
addEventListener("beforeunload", (event) => text !== savedText && event.preventDefault());

step(async () => text && show(await ask("read", { text })));
