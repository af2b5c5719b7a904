// Leads keys, clicks and the address to their actions, and failures to the user.

const IN_TURN = [
  "takeOffer",
  "applyTo",
  "blank",
  "set",
  "removeRow",
  "check",
  "uncheck",
  "undo",
  "skip",
  "goTo",
  "move",
  "choose",
  "draw",
];

class Review {
  constructor() {
    this.address = new Address(() => this.addressChanged());
    this.desk = new Desk(() => this.screen.draw(this.desk));
    this.actions = new Actions(this.desk);
    this.editor = new Editor(() => this.screen.card.showEditor(this.desk.cell));
    this.turns = new Turns(
      () => this.turned(),
      (...failure) => this.failed(...failure),
    );
    this.commands = this.makeCommands();
    this.screen = new Screen(this.address, this.editor, this.commands);
    addEventListener("keydown", (event) => this.pressed(event));
    addEventListener("click", (event) => this.clicked(event));
    addEventListener("storage", () => this.reconnect());
    addEventListener(
      "beforeunload",
      (event) => (this.editor.isDirty || this.desk.status.tone === "saving") && event.preventDefault(),
    );
    this.addressChanged();
  }

  makeCommands() {
    const { actions, turns, editor, desk } = this;
    const inTurn =
      (name) =>
      (...details) =>
        this.mayLeave() && turns.take(() => actions[name](...details));
    return {
      ...Object.fromEntries(IN_TURN.map((name) => [name, inTurn(name)])),
      accept: () => {
        const typed = editor.take();
        turns.take(() => (typed ? actions.correct(typed) : actions.accept()), typed);
      },
      edit: () => {
        const putText = editor.open();
        turns.take(() => (desk.cell ? putText(editableText(desk.cell)) : editor.put(null)));
      },
      discard: () => editor.put(null),
      askForRow: (table) => this.mayLeave() && turns.take(() => this.askForRow(table)),
      search: () => this.screen.sidebar.search.node.select(),
      help: () => showHelp(() => editor.regainFocus()),
      // In its turn, so that it has the edits before it.
      download: () =>
        turns.take(
          () =>
            void this.screen.header
              .saveWorkbook()
              .catch((error) => showFailure(error, { lost: [] }, () => editor.regainFocus())),
        ),
    };
  }

  // What was typed belongs to its cell, so nothing else may happen until it is saved or discarded.
  mayLeave() {
    if (!this.editor.isDirty) {
      if (!this.editor.isIdle) this.editor.put(null);
      return true;
    }
    this.desk.say("First save what you typed, with Enter, or discard it with Esc.", "hint");
    return false;
  }

  askForRow(table = this.desk.cell?.sheet.name, given = undefined) {
    const { document } = this.desk;
    const open = document?.sheets.filter(({ oneRow }) => !oneRow) ?? [];
    const sheet = named(open, table) ?? open[0];
    if (!sheet) return this.desk.say("No table here can have another row.", "hint");
    const add = (edit) => this.turns.take(() => this.actions.addRow(edit), { row: edit });
    showRowForm(document, sheet, add, () => this.editor.regainFocus(), given);
  }

  pressed(event) {
    const { target, key } = event;
    const { editor } = this;
    if (event.isComposing || target.closest("dialog")) return;
    const isInField = target === editor.node;
    if (key === "Escape" || (key === "Enter" && target.type === "search")) {
      event.preventDefault();
      if (isInField) editor.put(null);
      return editor.node.focus();
    }
    const found = keyOf(event);
    const [name, ...details] = found?.does ?? [];
    if (!isInField && target.matches("input, select") && !["help", "search"].includes(name)) return;
    const isModified = event.ctrlKey || event.metaKey;
    if (!found && key.length === 1 && !isInField && (!isModified || event.altKey || key === "v"))
      return editor.node.focus();
    // Buttons and scrolling regions keep their own plain keys, and text its own keys.
    const isTheirs = !isInField && target !== document.body && !isModified && name !== "help";
    const isTexts = isInField && !editor.isIdle && !["accept", "check", "help", "search"].includes(name);
    if (!found || isTheirs || isTexts) return;
    event.preventDefault();
    if (!event.repeat || found.repeats) this.commands[name](...details);
  }

  // After a button, the keys are the cell's again. The source's own buttons keep the focus.
  clicked({ target, detail }) {
    const own = target.closest("button");
    const keepsFocus = detail === 0 && own?.closest(".original");
    if (own && !keepsFocus && !own.closest("dialog") && !document.querySelector("dialog"))
      this.editor.regainFocus();
  }

  turned() {
    const { isBusy } = this.turns;
    this.screen.node.ariaBusy = String(isBusy);
    if (!isBusy && document.activeElement === document.body) this.editor.regainFocus();
  }

  // The token does not stay in the address. A new link in an open tab goes on where that was.
  addressChanged() {
    const hasToken = keepToken(this.address);
    const stays = this.shown != null && (hasToken || !this.mayLeave());
    history.replaceState(null, "", stays ? this.shown : this.address.with({ token: null }));
    if (stays) return hasToken ? this.reconnect() : this.desk.changed();
    this.shown = this.address.with({});
    const wanted = this.screen.sidebar.wanted();
    this.turns.take(() => this.desk.begin(wanted));
  }

  reconnect() {
    const { desk } = this;
    this.turns.take(async () => {
      await (desk.list ? desk.refresh() : desk.begin(this.screen.sidebar.wanted()));
      if (desk.status.tone !== "gone") return;
      desk.say("The server is back.");
      document.querySelector("dialog.failure")?.close();
    });
  }

  failed(error, typed, later) {
    if (!(error instanceof Refusal)) reportError(error);
    const { desk, editor } = this;
    const wasSaving = desk.status.tone === "saving";
    const lost = present([later.map((turn) => turn.typed?.text), editor.take()?.text]);
    const unsaved = wasSaving || !desk.cell ? typed : null;
    editor.put(unsaved?.row ? null : unsaved);
    desk.say(
      present([wasSaving && "Not saved.", error.message]).join(" "),
      error.isGone ? "gone" : "refused",
    );
    const closed = () =>
      unsaved?.row ? this.askForRow(unsaved.row.table, unsaved.row) : editor.regainFocus();
    showFailure(error, { typed: unsaved?.text && unsaved, lost, keys: later.length }, closed);
    if (wasSaving && !error.isGone) this.turns.take(() => desk.refresh());
  }
}

new Review();
