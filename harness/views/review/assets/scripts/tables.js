// The open document's tables, with the chosen cell. Of a long table, only the rows about that cell are drawn.

const ROWS_DRAWN = 40;

class Tables {
  constructor(commands) {
    this.commands = commands;
    this.head = element("div.head");
    this.body = element("div.scroll");
    this.node = element("section.tables", { ariaLabel: "The document's tables" }, this.head, this.body);
  }

  show({ document, place, cell }) {
    if (document.id !== this.document?.id) {
      this.starts = new Map();
      this.body.scrollTo(0, 0);
    }
    const hasTurned = cell && this.turnTo(cell);
    if (document !== this.document || hasTurned) this.draw(document);
    for (const [node, own] of this.places) {
      const isChosen = isSamePlace(own, place);
      if (isChosen) this.chosen = node;
      if (isChosen !== (node.ariaCurrent === "true")) node.ariaCurrent = String(isChosen);
    }
    for (const [node, name] of this.removers) node.hidden = !canRemove(cell) || cell.sheet.name !== name;
  }

  revealChosen() {
    if (this.chosen?.isConnected) reveal(this.chosen, this.body);
  }

  // Says whether other rows must be drawn.
  turnTo({ sheet, place }) {
    const [position, start] = [positionOf(sheet, place), this.starts.get(sheet.name) ?? 0];
    if (start <= position && position < start + ROWS_DRAWN) return false;
    this.starts.set(sheet.name, Math.max(0, position - ROWS_DRAWN / 2));
    return true;
  }

  draw(document) {
    Object.assign(this, { document, places: new Map(), removers: new Map() });
    const { id, state, detail, example, prediction, isBlind, sheets, conflicts } = document;
    const { removed = [], checked } = prediction;
    const isVouched = checked && state === "checked";
    fill(
      this.head,
      element("h2", {}, id),
      (!isBlind || checked) && stateBadge(state),
      isVouched && keyButton("Uncheck", this.commands, "uncheck"),
      keyButton(isVouched ? "Still right" : "Mark as checked", this.commands, "check"),
    );
    const trouble = new Set(present([example.error, example.problem, !isBlind && !checked && detail]));
    fill(
      this.body,
      isBlind &&
        !checked &&
        notice(
          "Audit: risks are hidden. Read every cell, look for what is missing, then mark the document as checked.",
        ),
      !isBlind &&
        state === "failed" &&
        notice("The model gave no usable answer. You can fill the tables in here."),
      [...trouble].map(notice),
      conflicts.map((own) =>
        element("p.notice.conflict", {}, this.choice({ conflict: own.id }, conflictText(own))),
      ),
      sheets.map((sheet) => this.sheet(sheet)),
      removed.length > 0 && quiet(removedText(removed)),
      element("p.key", {}, findingsKey(isBlind ? ["confirmed", "corrected"] : Object.keys(MARKS))),
    );
  }

  // The arrows go through them, so they are no stops for Tab.
  choice(place, content, ariaLabel = null) {
    const { id } = this.document;
    const node = button(content, () => this.commands.choose(id, place), {
      className: "place",
      tabIndex: -1,
      ariaLabel,
    });
    this.places.set(node, place);
    return node;
  }

  sheet(sheet) {
    const { name, lines, plan, hasNames, oneRow } = sheet;
    const start = clamp(this.starts.get(name) ?? 0, 0, Math.max(0, lines.length - ROWS_DRAWN));
    const end = Math.min(lines.length, start + ROWS_DRAWN);

    const mark = (finding) =>
      element(`span.cell.${markOf(finding).style}`, {}, markedValue(finding, markOf(finding)));
    const cell = (line, column) => {
      const findings = [...cellsAt(line, OWN, column), ...cellsAt(line, OWN, column, "blanks")];
      return element(
        "td",
        {},
        this.choice(placeOf(sheet, line, column), findings.map(mark), findings.length ? null : "blank"),
      );
    };
    const rowHeading = (line) => {
      const { at, named } = line.sides[OWN];
      const own = named ? mark(named) : element("span.cell", {}, line.name);
      const content = hasNames
        ? this.choice(placeOf(sheet, line, NAME), own)
        : at != null && element("span.quiet", {}, figure(at + 1));
      return element(
        at == null ? "th.absent" : "th",
        { scope: "row" },
        content,
        at == null && element("small", {}, "left out"),
      );
    };
    const heading = (text, scope) => element("th", { scope }, text);
    const parts = { cell, rowHeading, columnHeading: heading, corner: heading(plan?.key?.name, "col") };
    const turn = (text, position) => {
      const { id } = this.document;
      return button(text, () => this.commands.choose(id, placeIn(sheet, position, sheet.fields[0])), {
        className: "turn",
      });
    };
    const remove = keyButton("Remove the row", this.commands, "removeRow");
    this.removers.set(remove, name);
    return element(
      "section.sheet",
      {},
      element(
        "div.headed",
        {},
        element("h3", {}, name),
        !oneRow && [
          element("span.quiet", {}, counted(lines.filter((line) => hasRow(line, OWN)).length, "row")),
          remove,
          keyButton("Add a row", this.commands, "askForRow", name),
        ],
      ),
      start > 0 && turn(`${counted(start, "row")} before`, start - 1),
      lines.length > 0 && grid(sheet, lines.slice(start, end), parts),
      end < lines.length && turn(`${counted(lines.length - end, "row")} after`, end),
    );
  }
}
