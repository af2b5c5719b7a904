// The example browser's controls. They only change the address, and are then set from it.

class Controls {
  // `shownId` gives the example to stay on when the runs change.
  constructor(data, address, shownId) {
    Object.assign(this, { data, address });
    const runs = data.ranked.map((at) => data.runs[at]);
    const several = runs.length > 1;
    const names = runs.map((run) => [run.label, run.name]);
    const isDirected = data.directions[data.headline] !== 0;
    const titles = (choices) =>
      Object.entries(choices).map(([value, { title, neutral = title }]) => [
        value,
        isDirected ? title : neutral,
      ]);
    this.search = new SearchBox(address, "Id or text");
    const a = menu("a", names, (label) => address.go({ a: label, id: shownId() }));
    const b = menu("b", names, (label) => address.go({ b: label, id: shownId() }));
    const only = menu("only", titles(FILTERS), (name) => address.go({ only: name, id: null }));
    const orders = titles(ORDERS).filter(([name]) => several || name !== "gap");
    const order = menu("order", orders, (name) => address.go({ order: name, id: null }));
    this.inputs = { a, b, only, order };

    const ticked = () => this.boxes.filter((box) => box.checked).map((box) => box.value);
    const onchange = () => address.go({ also: ticked(), id: shownId() });
    this.boxes = runs.map((run) =>
      element("input", { type: "checkbox", autocomplete: "off", value: run.label, onchange }),
    );
    const choices = runs.map((run, at) => element("label", {}, this.boxes[at], run.name));
    this.nodes = [
      several && element("div.controls.wide", {}, field("Run A", a), field("Run B", b)),
      runs.length > 2 &&
        element("details.more", {}, element("summary", {}, "Show more runs"), element("div", {}, choices)),
      element(
        "div.controls",
        {},
        field("Search", this.search.node),
        several && field("Show", only),
        field("Order", order),
      ),
    ];
  }

  // What the address asks for, with runs as positions. By default A is the winner and B its baseline.
  wanted() {
    const { data, address } = this;
    const { ranked } = data;
    const run = (label) => ranked.find((at) => data.runs[at].label === label);
    const a = run(address.get("a")) ?? ranked[0];
    const rivals = [chosenBaseline(data, address)?.run, data.runs[a].baseline, ...ranked];
    const b = run(address.get("b")) ?? rivals.find((at) => at != null && at !== a);
    return {
      a,
      b,
      also: address.settings
        .getAll("also")
        .map(run)
        .filter((at) => at != null),
      query: this.search.query,
      state: data.states && address.among(STATES, "state"),
      only: address.among(FILTERS, "only") ?? "all",
      order: address.among(ORDERS, "order") ?? (b == null ? "worst" : "gap"),
    };
  }

  show({ a, b, also, only, order }) {
    const label = (at) => this.data.runs[at]?.label;
    this.search.show();
    for (const [name, value] of Object.entries({ a: label(a), b: label(b), only, order }))
      this.inputs[name].value = value;
    for (const box of this.boxes) box.checked = also.map(label).includes(box.value);
  }
}
