// What each key and button does to the desk. They run one at a time, in `Turns`. No DOM here.

const SETTLE_IT = "Choose whether to apply this correction or to drop it.";

class Actions {
  constructor(desk) {
    this.desk = desk;
  }

  accept() {
    const { cell, conflict } = this.desk;
    // A hurried Enter must neither drop a correction nor put it on a row.
    if (conflict) return this.desk.say(SETTLE_IT, "hint");
    if (!cell) return;
    const { leftOut, blanks } = cell.line.sides[OWN];
    const staysOut = leftOut != null && !cell.sheet.oneRow && blanks.every(({ origin }) => origin);
    if (staysOut) return this.desk.list.mode === "cells" ? this.skip(1) : this.moveOn();
    return this.settleCell(
      cell,
      confirming(cell),
      `${cellText(cell)} is right as ${valuesText(cell.values)}`,
    );
  }

  takeOffer(number) {
    const { cell, conflict, document } = this.desk;
    const offer = conflict ? keepings(conflict, document)[number] : cell && offersFor(cell)[number];
    if (!offer) return this.desk.say(conflict ? SETTLE_IT : "There is no such rival here.", "hint");
    if (!conflict) return this.set(offer.values);
    const moved = document.hasLeft && `its corrections are moved to ${document.sameTextAs}`;
    return this.settleConflict(offer.edit, moved || "the correction is applied");
  }

  applyTo(where) {
    const { conflict } = this.desk;
    return conflict && this.settleConflict(keeping(conflict, where), "the correction is applied");
  }

  // `typed` says whether its text is all of the cell, or goes on from what the cell holds.
  correct({ text, isWhole, goesOn }) {
    const { cell } = this.desk;
    if (!cell) throw new Refusal("Choose a cell, or add a row, before you type.");
    const values = typedValues(goesOn ? editableText(cell) + text : text, cell.isList);
    return this.set(cell.isList && !isWhole ? [...cell.values, ...values] : values);
  }

  blank() {
    const { cell, conflict } = this.desk;
    if (!conflict) return cell && this.set([]);
    return this.settleConflict({ kind: "settle", conflict: conflict.id }, "the correction is dropped");
  }

  set(values) {
    const { cell } = this.desk;
    if (JSON.stringify(values) === JSON.stringify(cell.values)) return this.accept();
    if (cell.isName && !values.length)
      return this.desk.say("A row needs its name. Remove the row instead.", "hint");
    // Once it is saved, a date or number is shown as it was read.
    const stored = (saved) => (cell.place.at != null && saved?.cell(cell.place)?.values) || values;
    return this.settleCell(
      cell,
      [setting(cell, values)],
      (saved) => `${cellText(cell)} is now ${valuesText(stored(saved))}`,
    );
  }

  // Moves on at once, unless the edit may bring a row or settle other cells.
  async settleCell({ place }, edits, said) {
    const { desk } = this;
    const { list, isOnEntry } = desk;
    if (list.mode !== "cells") {
      if (place.at != null) return desk.save(edits, said, () => this.moveOn());
      await desk.save(edits, said);
      return this.moveOn();
    }
    if (!isOnEntry || place.at == null || list.wanted.kind === "done") {
      await desk.save(edits, said);
      return isOnEntry ? this.goOn(true) : this.backToList();
    }
    let hasMoved = false;
    await desk.save(edits, said, () => (hasMoved = list.dropCurrent()) && desk.showEntry());
    if (!hasMoved || list.runsShort) await list.load();
    if (!hasMoved || !desk.isOnEntry) await desk.showEntry();
  }

  moveOn() {
    const { desk } = this;
    desk.show(desk.document, desk.document.along(desk.place, 1) ?? desk.place);
  }

  async backToList() {
    await this.desk.list.load();
    await this.desk.showEntry();
  }

  // After an edit that may have changed the list. `leaves` says that the user is done with its entry.
  async goOn(leaves) {
    const { desk } = this;
    const isStillListed = await desk.list.load();
    if (!leaves) return desk.changed();
    await desk.goTo(desk.list.position + (isStillListed ? 1 : 0));
  }

  async settleConflict(edit, said) {
    const { desk } = this;
    const { isOnEntry } = desk;
    await desk.save([edit], said);
    await this.goOn(isOnEntry);
  }

  async addRow(edit) {
    const { desk } = this;
    await desk.save([edit], `${edit.table} has a new row`);
    const sheet = named(desk.document.sheets, edit.table);
    const last = sheet.lines.findLastIndex((line) => hasRow(line, OWN));
    if (last >= 0) desk.show(desk.document, placeIn(sheet, last, sheet.fields[0]));
    await this.goOn(false);
  }

  async removeRow() {
    const { desk } = this;
    const { cell, isOnEntry } = desk;
    if (!canRemove(cell)) return desk.say("Choose a cell of the row to remove.", "hint");
    const { table, at } = cell.place;
    await desk.save([{ kind: "remove_row", table, at }], `${table}, ${rowText(cell.line)} is removed`);
    await desk.list.load(null); // the later rows have moved up, and one may have this entry's place
    await (isOnEntry ? desk.showEntry() : desk.changed());
  }

  async check() {
    const { desk } = this;
    const { document, list } = desk;
    if (!document) return;
    const leaves = list.current?.document === document.id;
    await desk.save([{ kind: "check" }], "the document is checked");
    await (leaves ? this.goOn(true) : this.backToList());
  }

  async uncheck() {
    await this.desk.save([{ kind: "uncheck" }], "the document is no longer checked");
    await this.goOn(false);
  }

  undo() {
    return this.desk.undo();
  }

  // From a cell that the user went to, the next is the queue's own again.
  skip(by) {
    const { desk } = this;
    const hasStrayed =
      desk.list.mode === "cells" ? !desk.isOnEntry : desk.list.current?.document !== desk.document?.id;
    return desk.goTo(desk.list.position + (hasStrayed && by > 0 ? 0 : by));
  }

  goTo(entry) {
    const { list } = this.desk;
    const found = list.entries.findIndex((other) => isSameEntry(entry, other));
    return found >= 0 && this.desk.goTo(list.offset + found);
  }

  move(way, by) {
    const { document, place } = this.desk;
    if (document) this.desk.show(document, document[way](place, by) ?? place);
  }

  choose(id, place) {
    const { document } = this.desk;
    if (document?.id === id) this.desk.show(document, document.nearest(place));
  }

  addColumn(table, column) {
    const { document, overview, place } = this.desk;
    const wider = new OpenDocument(document.given, overview, { table, column });
    this.desk.show(wider, wider.nearest({ ...(place?.table === table ? place : { at: 0 }), table, column }));
  }

  async draw(size) {
    await ask("audit", { body: { size } });
    await this.desk.begin(this.desk.list.wanted);
  }
}

const canRemove = (cell) => Boolean(cell) && cell.place.at != null && !cell.sheet.oneRow;
const editableText = ({ values }) => values.join("\n");
