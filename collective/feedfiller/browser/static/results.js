// What the rule gives, for the page in the editor and for the site's other stored pages.
import { $, fromTemplate } from "./session.js";

export class Results {
  #pages = [];
  #inView = null;
  #round = 0;

  constructor(ask, takeBack) {
    Object.assign(this, { ask, takeBack });
    // A link in the result would lead away from the unsaved rule.
    $("body").onclick = (event) => event.preventDefault();
  }

  list(others) {
    this.#pages = [{}, ...others].map((page, index) => {
      const button = fromTemplate("page-button");
      if (index) button.title = button.querySelector("[data-part=name]").textContent = page.title;
      button.onclick = () => this.#view(page);
      return Object.assign(page, { button, answer: {} });
    });
    this.#inView = this.#pages[0];
    $("pages").replaceChildren(...this.#pages.map((page) => page.button));
  }

  // The other pages follow one by one, and stop when the rule has changed again.
  async show(answer, text) {
    const round = ++this.#round;
    const [own, ...others] = this.#pages;
    this.#set(own, answer);
    for (const page of others) this.#badge(page, "…", "light");
    for (const page of others) {
      const other = answer.mistake ? {} : await this.ask("preview", { text }, page.url);
      if (round !== this.#round) return;
      this.#set(page, other);
    }
  }

  #set(page, answer) {
    page.answer = answer;
    const isGood = answer.article?.body && !answer.problems.length;
    this.#badge(page, answer.article?.words ?? 0, isGood ? "success" : "danger");
    if (page === this.#inView) this.#view(page);
  }

  #badge(page, words, colour) {
    const badge = page.button.querySelector(".badge");
    Object.assign(badge, { textContent: words, className: `badge text-bg-${colour}` });
  }

  #view(page) {
    this.#inView = page;
    for (const other of this.#pages) other.button.setAttribute("aria-pressed", other === page);
    const { article = {}, problems = [], gaps = [], edited } = page.answer;
    const faults = page.url && page.answer.mistake ? [page.answer.mistake] : problems;
    $("problems").hidden = !faults.length;
    $("problems").textContent = faults.join(" ");
    for (const slot of $("result").querySelectorAll("[data-value]")) {
      slot.textContent = article[slot.dataset.value] ?? "";
      if (slot.dataset.value === "title") slot.hidden = !article.title;
    }
    $("body").innerHTML = article.body ?? ""; // It has passed the server's sanitizer.
    $("edited").hidden = !edited;
    this.#showGaps(gaps, page.url);
  }

  // What the automatic flayer has and the rule lacks. One whose place is unknown has no button.
  #showGaps(gaps, url) {
    const offer = (button, numbers) => {
      button.hidden = !numbers.length;
      button.onclick = () => this.takeBack(numbers, url);
    };
    const placed = (some) => some.map((gap) => gap[2]).filter((number) => number !== null);
    const rows = gaps.map((gap) => {
      const row = fromTemplate("gap");
      for (const label of row.querySelectorAll("[data-kind]")) label.hidden = label.dataset.kind !== gap[0];
      row.querySelector("q").textContent = gap[1];
      offer(row.querySelector("button"), placed([gap]));
      return row;
    });
    $("gaps").hidden = !gaps.length;
    $("gaps").querySelector("ul").replaceChildren(...rows);
    $("gap-count").textContent = gaps.length;
    offer($("take-all"), gaps.length > 1 ? placed(gaps) : []);
  }
}
