// Puts the page's parts together, and draws the desk in them.

const NOTHING_LEFT = {
  cells: "No cell is left to check.",
  documents: "No document is left to offer.",
  filtered: "Nothing matches.",
};

class Screen {
  constructor(address, editor, commands) {
    this.header = new Header(address, commands);
    this.sidebar = new Sidebar(address, commands);
    this.card = new Card(editor, commands);
    this.tables = new Tables(commands);
    this.original = new Original();
    this.empty = element("section.empty");
    this.status = element("p.status", { role: "status" });
    this.undo = keyButton("Undo", commands, "undo");
    this.spoken = element("p.unseen", { ariaLive: "polite" });
    this.parts = [this.card.node, this.original.node, this.tables.node];
    this.work = element("div.work", {}, this.parts, this.empty, this.sidebar.node);
    this.footer = element("footer", {}, this.status, this.undo, this.spoken);
    this.header.node.hidden = this.work.hidden = true;
    this.node = fill(document.querySelector("main"), this.header.node, this.work, this.footer);
  }

  draw(desk) {
    const { overview, list, document, cell, conflict, status } = desk;
    if (this.said !== status)
      Object.assign(this.status, { textContent: status.text, className: `status ${status.tone}` });
    this.said = status;
    this.undo.disabled = !overview?.undo;
    if (!list) return;
    this.header.node.hidden = this.work.hidden = false;
    this.work.className = `work ${list.mode} ${document ? "" : "finished"}`;
    for (const part of this.parts) part.hidden = !document;
    this.empty.hidden = Boolean(document) || list.mode === "audit";
    if (overview !== this.overview || list !== this.list) this.header.show(overview, list.wanted);
    Object.assign(this, { overview, list });
    this.sidebar.show(desk);
    if (!document) return fill(this.empty, nothingLeft(list.wanted, overview));
    const hasMoved = document.id !== this.document?.id || !isSamePlace(desk.place, this.place);
    if (hasMoved || document !== this.document) {
      this.original.open(document, list.mode === "documents" && list.wanted.q);
      this.card.show(desk, this.original.source);
      this.tables.show(desk);
      this.original.show(conflict ? likeliestCell(conflict, document) : cell, () => comingPage(desk));
      this.tables.revealChosen();
    }
    if (hasMoved) {
      fill(this.spoken, spoken(desk));
      this.sidebar.revealCurrent();
      // On a narrow screen, the tables and the list lie below it.
      if (!this.sidebar.filters.matches(":focus-within")) this.card.node.scrollIntoView({ block: "nearest" });
    }
    Object.assign(this, { document, place: desk.place });
  }
}

function nothingLeft({ mode, q, kind, table, state }, { states }) {
  const isFiltered = q || kind || table || state;
  const troubled = Object.keys(states).filter((name) => !["ok", "checked", "not stated"].includes(name));
  const counts = troubled.map((name) => `${figure(states[name])} ${name}`).join(", ");
  return [
    element("h2", {}, NOTHING_LEFT[isFiltered ? "filtered" : mode]),
    !isFiltered &&
      counts &&
      element("p", {}, `Some documents still need a look: ${counts}. Choose their count above.`),
    !isFiltered &&
      quiet("Checking whole documents teaches the next run. An audit says how accurate the sheet is."),
  ];
}

async function comingPage(desk) {
  const entry = desk.list.at(desk.list.position + 1);
  const document = entry && (await desk.fetch(entry.document).catch(() => null));
  if (!document?.pages) return null;
  const place = desk.list.mode === "cells" ? document.locate(entry) : document.start();
  return { id: document.id, page: document.cell(place)?.byRisk[0]?.page ?? 1 };
}
