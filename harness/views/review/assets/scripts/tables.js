// The open document's tables, with the chosen cell. Of a long table, only the rows about that cell are drawn.

const ROWS_DRAWN = 40;
const ROOM = 36; // pixels about the chosen cell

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
    this.markChosen(false);
    this.chosen = [...this.places].find(([, own]) => isSamePlace(own, place))?.[0];
    this.markChosen(true);
    for (const [node, name] of this.removers) node.hidden = !canRemove(cell) || cell.sheet.name !== name;
  }

  markChosen(isChosen) {
    this.chosen?.setAttribute("aria-current", isChosen);
    this.chosen?.closest("tr")?.classList.toggle("current", isChosen);
  }

  // Clear of the headings, which stay in view above and beside it.
  revealChosen() {
    const { chosen, body } = this;
    if (!chosen?.isConnected) return;
    const above = chosen.closest("table")?.querySelector("[scope=col]")?.offsetHeight ?? 0;
    const beside = chosen.closest("tr")?.firstChild.offsetWidth ?? 0;
    reveal(chosen, body, above + ROOM, beside + ROOM);
    if (chosen.closest("th")) body.scrollLeft = 0;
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
      !document.hasLeft && keyButton(isVouched ? "Check again" : "Mark as checked", this.commands, "check"),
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
        notice(
          `No usable answer came (${failuresText(prediction.failures) || "see below"}). You can fill the tables in here.`,
        ),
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
      const name = hasNames
        ? named
          ? mark(named)
          : element("span.cell", {}, line.name)
        : at != null && element("span.quiet", {}, figure(at + 1));
      const content = [name, at == null && element("small", {}, "left out")];
      return element(
        at == null ? "th.absent" : "th",
        { scope: "row" },
        hasNames ? this.choice(placeOf(sheet, line, NAME), content) : content,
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
    return element(
      "section.sheet",
      {},
      this.sheetHead(sheet),
      start > 0 && turn(`${counted(start, "row")} before`, start - 1),
      lines.length > 0 && grid(sheet, lines.slice(start, end), parts),
      end < lines.length && turn(`${counted(lines.length - end, "row")} after`, end),
    );
  }

  sheetHead({ name, lines, oneRow, absent }) {
    const { commands } = this;
    const title = element("h3", {}, name);
    if (oneRow) return element("div.headed", {}, title);
    const remove = keyButton("Remove row", commands, "removeRow");
    this.removers.set(remove, name);
    const options = [["", "Add column"], ...absent.map((column) => [column, column])];
    const widen = menu("addColumn", options, (column) => commands.addColumn(name, column));
    widen.ariaLabel = `Add a column to ${name}`;
    return element(
      "div.headed",
      {},
      title,
      element("span.quiet", {}, counted(lines.filter((line) => hasRow(line, OWN)).length, "row")),
      remove,
      keyButton("Add row", commands, "askForRow", name),
      absent.length > 0 && widen,
    );
  }
}
