// The talk with the server. Tasks run one after another, so keys pressed quickly keep their order.

export class Session {
  state = null;
  /** "label", "search" or "review". */
  view = "label";
  #tasks = Promise.resolve();
  #timer;

  /** `page` hears of each new state, of the model's progress alone, and of failures. */
  constructor(page) {
    this.page = page;
  }

  /** A task that fails is reported, and changes nothing. */
  later(task) {
    this.#tasks = this.#tasks.then(task).catch((error) => this.page.fail(error.message));
  }

  async ask(path, body) {
    const request = body && {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...body, session: this.state.session, reviewing: this.view === "review" }),
    };
    const response = await fetch(path, request).catch(() => {
      throw new Error("The server does not answer, so that was not saved. Start it again, and go on.");
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  }

  async send(path, body) {
    this.state = await this.ask(path, body);
    this.#watch();
    await this.page.show();
  }

  /** The document on the page, so that a request can keep it there. */
  get shown() {
    return { document: this.state.card?.document };
  }

  #watch() {
    clearTimeout(this.#timer);
    if (this.state.busy) this.#timer = setTimeout(() => this.later(() => this.#catchUp()), 400);
  }

  /** A guess that the user may be about to accept stays as it is. */
  async #catchUp() {
    const { card } = this.state;
    const state = await this.ask("show", this.shown);
    const news = card ? !card.likeliest.length && state.card.likeliest.length > 0 : state.card !== null;
    this.state = news ? state : { ...state, card };
    this.#watch();
    this.page.progress(news);
  }
}
