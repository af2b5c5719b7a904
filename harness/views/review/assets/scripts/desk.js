// Where the review stands: the list, the open document and the chosen place. No DOM here.

const DOCUMENTS_KEPT = 24;
const PREFETCHED = 3; // entries

class Desk {
  // `changed` draws it.
  constructor(changed) {
    Object.assign(this, { changed, documents: new Recent(DOCUMENTS_KEPT), origins: new Map() });
    this.status = { text: "", tone: "" };
  }

  get cell() {
    return this.document?.cell(this.place);
  }

  get conflict() {
    return this.document?.conflict(this.place);
  }

  // Whether the chosen place is the queue's, and not one that the user went to from there.
  get isOnEntry() {
    const entry = this.list.mode === "cells" && this.list.current;
    return (
      Boolean(entry) &&
      entry.document === this.document?.id &&
      isSamePlace(this.place, this.document.locate(entry))
    );
  }

  say(text, tone = "") {
    this.status = { text, tone };
    this.changed();
  }

  async begin(wanted) {
    const list = new Worklist(wanted);
    this.documents.clear();
    [this.overview] = await Promise.all([ask("overview"), list.load()]);
    await this.showEntry(list);
  }

  // Everything anew, since a run or another tab may have changed it. The chosen place stays.
  async refresh() {
    const { document, place } = this;
    this.documents.clear();
    [this.overview] = await Promise.all([ask("overview"), this.list.load()]);
    const fresh =
      document && (await this.fetch(document.id).catch((error) => error.isGone && Promise.reject(error)));
    if (!fresh) return this.showEntry();
    this.show(fresh, fresh.nearest(fresh.follow(place)));
    if (fresh.revision !== document.revision)
      this.say(`${fresh.id} has changed meanwhile: see that this is still your cell.`, "hint");
  }

  fetch(id) {
    const load = async () => new OpenDocument(await ask("document", { query: { id } }), this.overview);
    return this.documents.get(id, load);
  }

  show(document, place) {
    Object.assign(this, { document, place });
    this.changed();
  }

  async showEntry(list = this.list) {
    const entry = list.current;
    const document = entry && (await this.fetch(entry.document));
    this.list = list;
    this.show(document, document && (list.mode === "cells" ? document.locate(entry) : document.start()));
    for (let ahead = 1; ahead <= PREFETCHED; ahead++) {
      const next = list.at(list.position + ahead);
      if (next) this.fetch(next.document);
    }
  }

  async goTo(position) {
    await this.list.goTo(position);
    await this.showEntry();
    if (this.list.runsShort) await this.list.load();
  }

  // One action. `said` is its description, or gives that for a document. `meanwhile` may move on before
  // the server has answered; if it refuses, the desk goes back.
  async save(edits, said, meanwhile) {
    const { document, place } = this;
    const list = { ...this.list };
    const saving = ask("edit", { body: { id: document.id, revision: document.revision, edits } });
    this.isSaving = true;
    const describe = (saved) => (typeof said === "string" ? said : said(saved));
    this.say(`Saving: ${describe(null)}`, "saving");
    const [saved, moved] = await Promise.allSettled([saving, meanwhile?.()]);
    if (saved.status === "rejected") {
      Object.assign(this.list, list);
      this.show(document, place);
      throw saved.reason;
    }
    this.isSaving = false;
    this.origins.set(saved.value.action, {
      place,
      list: this.list,
      entry: list.entries[list.position - list.offset],
    });
    this.say(`Saved in ${document.id}: ${describe(this.takeUp(saved.value))}`, "saved");
    if (moved.status === "rejected") throw moved.reason;
  }

  takeUp({ document: given, overview }) {
    if (overview.run !== this.overview.run) this.documents.clear();
    this.overview = overview;
    const document = new OpenDocument(given, overview);
    this.documents.put(document.id, Promise.resolve(document));
    if (this.document?.id === document.id)
      Object.assign(this, { document, place: document.nearest(this.place) });
    if (this.list.mode === "documents")
      for (const entry of this.list.entries.filter((own) => own.document === document.id))
        Object.assign(entry, { state: document.state, left: document.cells.length, cells: document.size });
    return document;
  }

  // Goes back to where the action was taken.
  async undo() {
    const { undo } = this.overview;
    if (!undo) return this.say("There is nothing to undo.");
    const document = this.takeUp(await ask("undo", { body: { action: undo.action } }));
    const { place, list, entry } = this.origins.get(undo.action) ?? {};
    this.show(document, document.nearest(place));
    this.say(`Undone in ${document.id}`, "saved");
    await this.list.load(list === this.list ? entry : undefined);
    this.changed();
  }
}
