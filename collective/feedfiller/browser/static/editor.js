// The rule editor. The rule's text is its only state: each step sends it, and gets it back changed.
import { Picker, isInline } from "./picker.js";
import { post } from "./post.js";
import { offerRefill } from "./refill.js";
import { Results } from "./results.js";

const TYPING_MILLISECONDS = 350;
const PARAGRAPHS = /^(p|h[1-6]|li|ul|ol|blockquote|figure|figcaption|pre)$/;

const $ = (id) => document.getElementById(id);
const fromTemplate = (id) => $(id).content.firstElementChild.cloneNode(true);
const editor = $("teach");
const tool = () => editor.querySelector("[name=tool]:checked").value;
const picker = new Picker($("frame"), $("crumbs"), { onPick });
const results = new Results(ask);
const undoTexts = [];
let text = "";
let savedText = "";
let name = "";
let values = {};
let learned = {};
// The last click, with the text from before it, so that the choice can be adjusted.
let click = null;
let steps = Promise.resolve();
let pending = 0;
let typing = null;

async function ask(action, fields, url = editor.dataset.url) {
  try {
    return await post(url, editor.dataset.token, action, fields);
  } catch {
    return { mistake: editor.dataset.failed };
  }
}

// One at a time, because each starts from the text that the last one left.
function step(work) {
  if (typing) typed();
  pending += 1;
  editor.ariaBusy = "true";
  steps = steps.then(work).catch(reportError).then(() => (editor.ariaBusy = String(--pending > 0)));
}

function show(answer, { undoable = true } = {}) {
  if (answer.text !== undefined && answer.text !== text) {
    if (undoable) undoTexts.push(text);
    text = answer.text;
    $("saved").hidden = true;
  }
  if (!typing && $("text").value !== text) $("text").value = text;
  $("undo").disabled = !undoTexts.length;
  showMistake(answer.mistake);
  $("save").disabled = false;
  if (answer.values) showValues((values = answer.values));
  picker.mark(answer.marks ?? {});
  results.show(answer, text);
}

function showMistake(mistake) {
  $("mistake").hidden = !mistake;
  $("mistake").textContent = mistake ?? "";
}

function showValues() {
  for (const row of $("values").children) {
    const { field } = row.dataset;
    const texts = values[field] ?? [];
    row.hidden = !texts.length;
    row.querySelector("dd").replaceChildren(
      ...texts.map((one) => {
        const chip = fromTemplate("chip");
        chip.title = chip.querySelector("code").textContent = one;
        chip.querySelector("button").onclick = () =>
          change(() => ({ [field]: (values[field] ?? []).filter((other) => other !== one) }));
        return chip;
      }),
    );
  }
  const pleas = (learned.strip_text ?? []).filter((plea) => !values.strip_text?.includes(plea));
  $("pleas").hidden = !pleas.length;
  $("pleas").lastElementChild.replaceChildren(
    ...pleas.map((plea) => {
      const line = fromTemplate("plea");
      line.querySelector("q").textContent = plea;
      line.querySelector("button").onclick = () =>
        change(() => ({ strip_text: [...(values.strip_text ?? []), plea] }));
      return line;
    }),
  );
  $("propose").hidden = !learned.body || String(learned.body) === String(values.body);
}

function endChoice() {
  picker.clear();
  $("options").hidden = true;
}

function change(newValues) {
  endChoice();
  step(async () => {
    const fields = Object.entries(newValues()).map(([key, texts]) => [key, JSON.stringify(texts)]);
    show(await ask("change", { text, ...Object.fromEntries(fields) }));
  });
}

function onPick(number, { adjusts, also }) {
  const field = tool();
  step(() => {
    if (!adjusts) click = { text, field, also: also ? "yes" : "" };
    click.number = number;
    return pick();
  });
}

async function pick(choice = "") {
  const answer = await ask("pick", { ...click, choice });
  show(answer, { undoable: text === click.text });
  const options = (answer.options ?? []).map(({ selector, count }) => {
    const label = count > 1 ? `${selector} (×${count})` : selector;
    return new Option(label, selector, false, selector === answer.choice);
  });
  $("options").replaceChildren(...options);
  $("options").hidden = options.length < 2;
}

// A click on a paragraph means the box of paragraphs for the body, and the paragraph for a strip.
picker.snap = (element) => {
  const field = tool();
  if (field !== "body" && field !== "strip") return element;
  if (field === "strip" && element.dataset.tag === "img") return element;
  const isTooSmall = (one) =>
    isInline(one) ||
    (field === "body" &&
      (PARAGRAPHS.test(one.dataset.tag) ||
        (one.querySelectorAll("p, br, li").length < 2 && one.textContent.length < 1000)));
  let box = element;
  while (isTooSmall(box) && Number(box.parentElement.dataset.number)) box = box.parentElement;
  return box;
};

function typed() {
  clearTimeout(typing);
  typing = null;
  const written = $("text").value;
  step(async () => show({ text: written, ...(await ask("preview", { text: written })) }));
}

$("text").oninput = () => {
  endChoice();
  clearTimeout(typing);
  typing = setTimeout(typed, TYPING_MILLISECONDS);
};
$("options").onchange = ({ target: { value } }) => step(() => pick(value));
$("propose").onclick = () =>
  change(() => ({
    body: learned.body,
    strip: [...(values.strip ?? []), ...(learned.strip ?? [])],
    verify: [],
  }));
$("undo").onclick = () => {
  endChoice();
  step(async () => {
    const earlier = undoTexts.pop() ?? text;
    show({ text: earlier, ...(await ask("preview", { text: earlier })) }, { undoable: false });
  });
};
$("save").onclick = () =>
  step(async () => {
    const answer = await ask("save", { text, name });
    showMistake(answer.mistake);
    if (answer.mistake) return;
    [name, savedText] = [answer.name, text];
    $("saved").hidden = false;
    offerRefill(answer.refill, answer.items);
  });
for (const radio of editor.querySelectorAll("[name=tool]")) radio.onchange = endChoice;
addEventListener("beforeunload", (event) => text !== savedText && event.preventDefault());

step(async () => {
  const opening = await ask("open");
  $("waiting").hidden = true;
  if (opening.mistake) return showMistake(opening.mistake);
  ({ name, learned, text } = opening);
  savedText = text;
  results.list(opening.others);
  const [answer] = await Promise.all([ask("preview", { text }), picker.draw(opening.outline)]);
  show(answer);
  picker.reveal(answer.marks?.body[0]);
});
