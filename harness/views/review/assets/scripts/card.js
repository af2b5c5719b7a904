// The chosen cell or conflict: what it holds, what can be done with it, and why it is in doubt.

const MOST_CHOICES = 12; // buttons

class Card {
  constructor(editor, commands) {
    Object.assign(this, { editor, commands });
    this.head = element("div.head");
    this.accept = keyButton("Accept", commands, "accept");
    this.accept.classList.add("main");
    this.discard = button(["Discard", keyCap("Esc")], () => commands.discard(), { name: "discard" });
    this.others = [keyButton("Edit", commands, "edit"), keyButton("Blank", commands, "blank")];
    this.rest = element("div.rest");
    this.buttons = element(
      "div.buttons",
      {},
      this.accept,
      this.discard,
      this.others,
      keyButton("Skip", commands, "skip", 1),
    );
    this.node = element(
      "section.chosen",
      { ariaLabel: "The chosen cell" },
      this.head,
      element("div.entry", {}, editor.node, this.buttons),
      this.rest,
    );
  }

  show({ cell, conflict, document }, source) {
    if (cell) {
      fill(this.head, element("h2", {}, cellText(cell)), this.value(cell));
      fill(this.rest, this.offers(cell, document), reasons(cell, document, source));
    } else if (conflict) {
      fill(
        this.head,
        element("h2", {}, "A correction of yours"),
        element("p.conflict", {}, conflictText(conflict)),
      );
      const keep = keepings(conflict, document).map(({ text }, at) =>
        keyButton(text, this.commands, "takeOffer", at),
      );
      fill(
        this.rest,
        element("div.offers", {}, keep, keyButton("Drop it", this.commands, "blank")),
        this.otherRows("Or apply it to", "at", rowsFor(conflict, document)),
        this.otherRows("Or add it as a new row under", "parent", parentsFor(conflict, document)),
      );
    } else {
      fill(
        this.head,
        element("h2", {}, "This document has no rows"),
        quiet("Add those that its text states, or mark it as checked."),
      );
      fill(this.rest);
    }
    this.showEditor(cell);
  }

  showEditor(cell) {
    const { isIdle } = this.editor;
    this.editor.describe(cell);
    this.editor.node.classList.toggle("unseen", !cell && isIdle);
    this.accept.firstChild.textContent = isIdle ? "Accept" : "Save";
    this.accept.hidden = !cell;
    this.discard.hidden = isIdle;
    for (const other of this.others) other.hidden = !cell || !isIdle;
  }

  // `key` is the edit's for the row that is chosen.
  otherRows(title, key, rows) {
    const chosen = rowMenu(key, rows);
    const apply = button("Apply", () => this.commands.applyTo({ [key]: Number(chosen.value) }));
    return rows.length > 0 && element("div.offers.rows", {}, field(title, chosen), apply);
  }

  value(cell) {
    const { found, blanks, values, isList } = cell;
    const member = (value, at) => {
      const remove = (event) => event.detail < 2 && this.commands.set(values.toSpliced(at, 1));
      return element(
        "li",
        {},
        element("b", {}, value),
        found[at] && verdictBadge(found[at]),
        isList && button("×", remove, { ariaLabel: `Remove ${value}`, title: "Remove" }),
      );
    };
    const lacking = element(
      "li",
      {},
      element("i", {}, values.length ? "maybe more" : "blank"),
      blanks[0] && verdictBadge(blanks[0]),
    );
    return element(
      "ul.value",
      {},
      values.map(member),
      (!values.length || blanks.some(({ origin }) => !origin)) && lacking,
    );
  }

  offers(cell, document) {
    const { commands } = this;
    const offers = offersFor(cell);
    const rivals = offers.map(({ value, title = value, share, remark }, at) => {
      const text = [
        element("b", {}, title || "blank"),
        " ",
        element("small", {}, present([remark, share != null && percent(share)]).join(", ")),
      ];
      return keyButton(text, commands, "takeOffer", at);
    });
    const isNew = (value) => !cell.values.includes(value) && !offers.some((offer) => offer.value === value);
    const choices = choicesFor(cell, document)
      .filter(isNew)
      .slice(0, MOST_CHOICES)
      .map((value) => keyButton(value, commands, "set", cell.isList ? [...cell.values, value] : [value]));
    const group = (title, buttons) =>
      buttons.length > 0 &&
      element("div.offers", { role: "group", ariaLabel: title }, element("span.quiet", {}, title), buttons);
    return [group(rivals.length > 1 ? "Rivals" : "Rival", rivals), group("Choices", choices)];
  }
}

function verdictBadge(finding) {
  const { style, sign, title } = markOf(finding);
  const risk = !finding.origin && finding.risk != null && `risk ${percent(finding.risk)}`;
  return (
    (title || risk) &&
    element(`span.cell.${style}`, {}, sign && signOf(sign), present([title, risk]).join(", "))
  );
}

function reasons({ byRisk, plan, isList, place, sheet }, { prediction }, source) {
  const about = (finding) => {
    const sentences = present([originText(finding), supportText(finding, prediction)]).join(" ");
    const flags = (finding.flags ?? []).map((flag) => element("li.flag", {}, signOf("⚑"), flag));
    return [
      sentences && element("li", {}, isList && !finding.isBlank && `${finding.value}: `, sentences),
      flags,
    ];
  };
  const telling = byRisk.filter((finding, at) => at === 0 || markOf(finding).sign).slice(0, MOST_OFFERS);
  return [
    element("ul.reasons", {}, telling.map(about)),
    place.at == null && !sheet.oneRow && quiet("Accepting leaves the whole row out. A value brings it in."),
    byRisk[0] && source.quote(byRisk[0]),
    plan?.description && quiet(`${plan.name}: ${plan.description}`),
  ];
}

// For a screen reader, which is on the field and would not know that the cell has changed.
function spoken({ cell, conflict, document }) {
  if (!cell) return conflict ? conflictText(conflict) : "";
  const [first, [rival]] = [cell.byRisk[0], offersFor(cell)];
  const doubts = first ? [markOf(first).title, first.flags ?? []] : [];
  return present([
    `${cellText(cell)}: ${valuesText(cell.values)}`,
    doubts,
    rival && `Rival: ${rival.title ?? rival.value}`,
    document.id,
  ]).join(". ");
}
