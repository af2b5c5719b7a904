// What there is to go through: cells by risk, whole documents, or the audit's next one. No DOM here.
// It holds a stretch of the server's list, from which an entry drops when it is settled.

const STRETCH = { before: 20, size: 100, ahead: 30 };

const CELL_KINDS = {
  conflict: "Conflicts",
  disputed: "Disputed blanks",
  doubtful: "Doubtful values",
  name: "Doubtful row names",
  ok: "Cells of low risk",
  done: "Confirmed or corrected",
};

const FETCHERS = {
  async cells({ q, kind, table, column }, stretch) {
    const { total, cells } = await ask("queue", { query: { q, state: kind, table, column, ...stretch } });
    return { total, entries: cells };
  },
  async documents({ q, state, order }, stretch) {
    const { total, documents } = await ask("documents", { query: { q, state, order, ...stretch } });
    return { total, entries: documents.map(({ id, ...rest }) => ({ document: id, ...rest })) };
  },
  async audit() {
    const audit = await ask("audit");
    const entries = audit.next == null ? [] : [{ document: audit.next }];
    return { total: entries.length, entries, audit };
  },
};

const isSameEntry = (one, other) => one?.document === other?.document && isSamePlace(one, other);

class Worklist {
  constructor(wanted) {
    Object.assign(this, { wanted, mode: wanted.mode, entries: [], offset: 0, total: 0, position: 0 });
  }

  at(position) {
    return this.entries[position - this.offset];
  }

  get current() {
    return this.at(this.position);
  }

  // The server's list as it is now. It stays on `entry` if that is still there, and says whether it is.
  async load(entry = this.current) {
    const offset = Math.max(0, this.position - STRETCH.before);
    Object.assign(this, await FETCHERS[this.mode](this.wanted, { offset, limit: STRETCH.size }), { offset });
    const found = entry ? this.entries.findIndex((other) => isSameEntry(entry, other)) : -1;
    if (found >= 0) this.position = offset + found;
    else if (this.position >= this.total && this.position > 0) await this.goTo(0);
    return found >= 0;
  }

  // Past the end, it starts again with what was skipped.
  async goTo(position) {
    const before = this.position;
    this.position = position < this.total ? Math.max(0, position) : 0;
    try {
      if (this.total && !this.current) await this.load(null);
    } catch (error) {
      this.position = before;
      throw error;
    }
  }

  get runsShort() {
    const end = this.offset + this.entries.length;
    return end < this.total && end - this.position < STRETCH.ahead;
  }

  // Takes out the current cell, with the other members of its list, before the server has. Says whether what
  // follows is at hand.
  dropCurrent() {
    const { current, entries } = this;
    const stays = (entry) => !isSameEntry(entry, current);
    const earlier = entries.slice(0, this.position - this.offset).filter(stays);
    this.entries = entries.filter(stays);
    this.total -= entries.length - this.entries.length;
    this.position = this.offset + earlier.length;
    return Boolean(this.current);
  }
}
