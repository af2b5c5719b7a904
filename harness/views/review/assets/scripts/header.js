// The top of the page: the modes, the documents' states, progress and the workbook.

const MODES = { cells: "Cells by risk", documents: "Whole documents", audit: "Audit" };

class Header {
  constructor(address, commands) {
    const fresh = { q: null, kind: null, column: null, state: null, order: null };
    this.title = element("h1");
    this.tabs = Object.entries(MODES).map(([mode, text]) =>
      button(text, () => address.go({ ...fresh, mode }), { name: mode }),
    );
    this.states = new StateCounts((state) => address.go({ ...fresh, mode: "documents", state }));
    this.bar = element("progress", { ariaLabel: "Cells settled" });
    this.progress = element("span");
    this.notices = element("div.notices");
    this.download = button("Download the workbook", () => commands.download(), { name: "download" });
    this.node = element(
      "header",
      {},
      element(
        "div.top",
        {},
        this.title,
        element("nav", { ariaLabel: "What to review" }, this.tabs),
        element("div.tools", {}, this.download, keyButton("Keys", commands, "help")),
      ),
      element("div.totals", {}, this.states.node, element("div.progress", {}, this.progress, this.bar)),
      this.notices,
    );
  }

  show({ title, states, progress: { left, done }, notices }, { mode, state }) {
    document.title = `${title} · review · table-harness`;
    fill(this.title, title);
    for (const tab of this.tabs) tab.ariaCurrent = String(tab.name === mode);
    this.states.show(states, state);
    this.bar.parentNode.hidden = mode === "audit"; // its cells are not the queue's
    Object.assign(this.bar, { max: left + done || 1, value: left ? done : done || 1 });
    fill(
      this.progress,
      element("b", {}, figure(left)),
      ` ${left === 1 ? "cell" : "cells"} to check, ${figure(done)} done`,
    );
    fill(this.notices, notices.map(notice));
  }

  // Writing it takes seconds, in which the keys go on working.
  async saveWorkbook() {
    const { textContent } = this.download;
    if (this.download.ariaDisabled === "true") return;
    Object.assign(this.download, { ariaDisabled: "true", textContent: "Writing the workbook…" });
    try {
      const href = URL.createObjectURL(await (await request("workbook")).blob());
      element("a", { href, download: "tables.xlsx" }).click();
      URL.revokeObjectURL(href);
    } finally {
      Object.assign(this.download, { ariaDisabled: "false", textContent });
    }
  }
}
