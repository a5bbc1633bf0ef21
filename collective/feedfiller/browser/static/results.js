// What the rule gives, for the page in the editor and for the site's other stored pages.
const $ = (id) => document.getElementById(id);

export class Results {
  #pages = [];
  #inView = null;
  #round = 0;

  constructor(ask) {
    this.ask = ask;
    // A link in the result would lead away from the unsaved rule.
    $("body").onclick = (event) => event.preventDefault();
  }

  list(others) {
    this.#pages = [{}, ...others].map((page, index) => {
      const button = $("page-button").content.firstElementChild.cloneNode(true);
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
      const url = `${page.url}/@@feedfiller-teach`;
      const other = answer.mistake ? {} : await this.ask("preview", { text }, url);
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
    for (const other of this.#pages) other.button.ariaPressed = String(other === page);
    const { article = {}, problems = [] } = page.answer;
    const faults = page.url && page.answer.mistake ? [page.answer.mistake] : problems;
    $("problems").hidden = !faults.length;
    $("problems").textContent = faults.join(" ");
    for (const slot of $("result").querySelectorAll("[data-value]")) {
      slot.textContent = article[slot.dataset.value] ?? "";
      if (slot.dataset.value === "title") slot.hidden = !article.title;
    }
    $("body").innerHTML = article.body ?? ""; // It has passed the server's sanitizer.
  }
}
