// Puts the page together, and keeps it as the address says. It shows one comparison at a time.

class Report {
  constructor(comparisons) {
    this.comparisons = comparisons;
    this.address = new Address(() => this.update());
    this.detail = new Detail();
    this.states = new StateCounts((state) => this.address.go({ state, id: null }));
  }

  async update() {
    const asked = Number(this.address.get("table")) - 1;
    const number = this.comparisons[asked] ? asked : 0;
    if (number !== this.number) this.build(number);
    this.showStates(this.comparisons[number]);
    this.scores?.update();
    await (await this.browser).update();
  }

  showStates({ states }) {
    const counts = {};
    for (const state of states ?? []) counts[state] = (counts[state] ?? 0) + 1;
    this.states.show(states && counts, this.address.get("state"));
  }

  build(number) {
    const { address, detail } = this;
    const data = this.comparisons[(this.number = number)];
    document.title = `${data.title} · table-harness`;
    detail.close();
    const several = data.runs.length > 1;
    this.scores = several || data.scores.entries.length > 1 ? new Scores(data, address) : null;
    const examples = element("div", {}, quiet("Reading the examples…"));
    const failed = (error) => fill(examples, notice(`The examples could not be read: ${error.message}`));
    this.browser = Archive.open(data, number).then((archive) => {
      const browser = new Browser(data, archive, address, detail);
      fill(examples, browser.node);
      return browser;
    });
    this.browser.catch(failed);
    fill(
      document.querySelector("main"),
      this.header(data),
      !several && data.keys.length > 0 && ownScores(data),
      this.scores?.node,
      data.hasErrors && errorCounts(data),
      element("section.browser", {}, element("h2", {}, "Examples"), examples, detail.node),
    );
  }

  header(data) {
    const tab = ({ title }, at) =>
      element(
        "a",
        { href: `#table=${at + 1}`, ariaCurrent: String(at === this.number) },
        `${at + 1}. ${title}`,
      );
    const marks =
      data.runs.length > 1 ? [] : data.runs[0].marks.map((mark) => `This run is marked: ${mark}.`);
    return element(
      "header",
      {},
      this.comparisons.length > 1 && element("nav", { ariaLabel: "Comparisons" }, this.comparisons.map(tab)),
      element("h1", {}, data.title),
      this.states.node,
      data.facts.map((fact) => quiet(fact)),
      [...marks, ...data.notes].map(notice),
    );
  }
}

const report = new Report(JSON.parse(document.getElementById("data").textContent));
report
  .update()
  .then(() => report.address.get("id") != null && document.querySelector(".example").scrollIntoView());
