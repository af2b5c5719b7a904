// The list to go through, with its search and filters.

const LISTED = { before: 6, after: 18 }; // entries about the current one
const CELL_SIGNS = { conflict: "⇄", disputed: "!", doubtful: "?", name: "?", done: "☑" };

class Sidebar {
  constructor(address, commands) {
    Object.assign(this, { address, commands });
    this.search = new SearchBox(address, "");
    const choice = (name, options) => menu(name, options, (value) => address.go({ [name]: value }));
    this.kind = choice("kind", [["", "All to check"], ...Object.entries(CELL_KINDS)]);
    this.column = choice("column", []);
    this.order = choice("order", [
      ["", "Those that teach most"],
      ["run", "All, in the run's order"],
    ]);
    this.fields = {
      search: field("Search", this.search.node),
      kind: field("Show", this.kind),
      column: field("Column", this.column),
      order: field("Offer", this.order),
    };
    this.about = element("div.about");
    this.entries = element("ol.entries");
    this.filters = element("div.controls", {}, Object.values(this.fields));
    this.node = element("aside", { ariaLabel: "The list" }, this.filters, this.about, this.entries);
  }

  // What the address asks for. A search or a state looks at all documents, and not only at those offered.
  wanted() {
    const { address } = this;
    const [mode, q, state] = [
      address.among(MODES, "mode") ?? "cells",
      this.search.query,
      address.among(STATES, "state"),
    ];
    const [table, column] = (address.get("column") ?? "").split("\n");
    const order = q || state || address.get("order") ? null : "teach";
    return { mode, q, state, order, kind: address.among(CELL_KINDS, "kind"), table, column };
  }

  show({ list, overview, document }) {
    this.showFilters(this.wanted(), overview);
    const { mode } = list;
    // An edit may take the open document out of the list, and another then has its position.
    const current = list.current?.document === document?.id && list.current;
    const drawn = [list, list.entries, current, list.position, mode === "documents" && overview];
    if (drawn.every((part, at) => part === this.drawn?.[at])) return;
    this.drawn = drawn;

    if (mode === "audit") {
      if (this.audit !== list.audit) fill(this.about, auditView(list.audit, overview, this.commands));
    } else {
      const count = Boolean(current) && `${figure(list.position + 1)} of `;
      const noun = mode === "cells" ? "cell" : "document";
      fill(
        this.about,
        mode === "documents" && teachingView(overview),
        element("p.count", {}, count, counted(list.total, noun)),
      );
    }
    this.audit = list.audit;
    const at = list.position - list.offset;
    const shown =
      mode === "audit" ? [] : list.entries.slice(Math.max(0, at - LISTED.before), at + LISTED.after);
    fill(
      this.entries,
      shown.map((entry) => this.entry(entry, mode, entry === current)),
    );
  }

  revealCurrent() {
    const current = this.entries.querySelector("[aria-current=true]");
    if (current) reveal(current, this.entries, this.entries.clientHeight / 3);
  }

  showFilters({ mode, order, kind }, { tables, run }) {
    this.filters.hidden = mode === "audit";
    this.fields.kind.hidden = this.fields.column.hidden = mode !== "cells";
    this.fields.order.hidden = mode !== "documents";
    this.search.node.placeholder = mode === "cells" ? "Document, row, column or value" : "Id or text";
    this.search.show();
    if (this.run !== run)
      fill(this.column, element("option", { value: "" }, "All"), tables.map(columnOptions));
    this.run = run;
    this.kind.value = kind ?? "";
    this.column.value = this.address.get("column") ?? "";
    this.order.value = order ? "" : "run";
    this.order.disabled = Boolean(this.search.query || this.address.get("state"));
  }

  // Shift with an arrow goes through them, so they are no stops for Tab.
  entry(entry, mode, isCurrent) {
    const content = mode === "cells" ? cellEntry(entry) : documentEntry(entry);
    const properties = { tabIndex: -1, ariaCurrent: String(isCurrent) };
    return element(
      "li",
      {},
      button(content, () => this.commands.goTo(entry), properties),
    );
  }
}

function columnOptions({ name, columns }) {
  const option = (value, text) => element("option", { value }, text);
  const own = columns.map((column) => option(`${name}\n${column.name}`, column.name));
  return element("optgroup", { label: name }, option(name, `All of ${name}`), own);
}

function cellEntry({ document, table, at, row, column, value, risk, state }) {
  const sign = CELL_SIGNS[state];
  const what = state === "conflict" ? value || row || column || "Its check" : value;
  const own = state === "name" || (row && what === row) ? table : row || (at != null && `row ${figure(at + 1)}`);
  const style = { name: "doubtful", conflict: "disputed", done: "confirmed" }[state] ?? state;
  const score = state === "conflict" || state === "done" ? state : percent(risk);
  return [
    element("span.what", {}, what || element("i", {}, "blank")),
    element(`span.cell.${style}`, { title: state }, sign && signOf(sign), score),
    element("span.where", {}, present([placeText(own, column) || table, document]).join(" · ")),
  ];
}

function documentEntry({ document, state, cells, left }) {
  const size = present([counted(cells, "value"), left > 0 && `${figure(left)} to check`]).join(", ");
  return [element("span.what", {}, document), stateBadge(state), element("span.where", {}, size)];
}

function teachingView({ labels, labelsNeeded, teaching }) {
  const text =
    labels < labelsNeeded
      ? [element("b", {}, `${labels} of ${labelsNeeded}`), " checked documents that teaching needs."]
      : [element("b", {}, counted(labels, "checked document")), ": the next run learns from them."];
  const bar = element("progress", { max: labelsNeeded, value: labels, ariaHidden: "true" });
  return element(
    "div.teaching",
    {},
    element("p", {}, text),
    bar,
    present([teaching]).map((line) => quiet(line)),
  );
}
