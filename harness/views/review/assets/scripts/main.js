// Makes the commands that keys and buttons give, follows the address, and tells the user of failures.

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
    new Input(this.editor, this.commands);
    if (!isTouch()) this.desk.say("Enter accepts a cell, Space takes its rival, and typing corrects it.");
    addEventListener("storage", () => this.reconnect());
    addEventListener(
      "beforeunload",
      (event) => (this.editor.isDirty || this.desk.isSaving) && event.preventDefault(),
    );
    this.addressChanged();
  }

  // Each of the actions in its turn, and those that need the field or a dialog.
  makeCommands() {
    const { actions, turns, editor, desk } = this;
    const inTurn = (name) => [
      name,
      (...details) => this.mayLeave() && turns.take(() => actions[name](...details)),
    ];
    return {
      ...Object.fromEntries(Object.getOwnPropertyNames(Actions.prototype).map(inTurn)),
      accept: () => {
        if (this.hasForm) return;
        const typed = editor.take();
        turns.take(() => (typed ? actions.correct(typed) : actions.accept()), typed);
      },
      edit: () => {
        if (this.hasForm) return;
        const putText = editor.open();
        turns.take(() => (desk.cell ? putText(editableText(desk.cell)) : editor.put(null)));
      },
      discard: () => editor.put(null),
      // What is typed before the form is there is meant for the form.
      askForRow: (table) => {
        if (!this.mayLeave()) return;
        this.isFormComing = true;
        turns.take(() => {
          this.isFormComing = false;
          this.askForRow({ table: table ?? desk.place?.table, start: editor.take()?.text });
        });
      },
      search: () => this.screen.sidebar.search.node.select(),
      help: () => showHelp(() => editor.regainFocus()),
      // It starts in its turn, to have the edits before it, and holds up no other.
      download: () => turns.take(() => void this.download()),
    };
  }

  get hasForm() {
    return this.isFormComing || Boolean(document.querySelector("dialog.row[open]"));
  }

  // What was typed belongs to its cell, so nothing else may happen until it is saved or discarded.
  mayLeave() {
    if (this.hasForm) return false;
    if (!this.editor.isDirty) {
      if (!this.editor.isIdle) this.editor.put(null);
      return true;
    }
    this.desk.say("First save what you typed, with Enter, or discard it with Esc.", "hint");
    return false;
  }

  askForRow(given) {
    const { desk } = this;
    if (!desk.document?.sheets.some(({ oneRow }) => !oneRow))
      return desk.say("No table here can have another row.", "hint");
    const add = (edit) => this.turns.take(() => this.actions.addRow(edit), { row: edit });
    showRowForm(desk, given, add, () => this.hasForm || this.editor.regainFocus());
    this.screen.original.node.scrollIntoView(); // on a phone, the form lies below it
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

  // What is typed stays in the field, also if the server is still out of reach.
  reconnect() {
    const { desk } = this;
    if (!desk.list)
      return this.turns.take(() => desk.begin(this.screen.sidebar.wanted()).then(() => desk.say("")));
    const resume = async () => {
      await desk.refresh();
      if (desk.status.tone === "gone") desk.say("The server is back.");
    };
    this.turns.take(() => resume().catch((error) => desk.say(error.message, "gone")));
  }

  async download() {
    try {
      await this.screen.header.saveWorkbook();
      if (!this.hasForm) this.reconnect(); // edits may have been taken up from the folder's own
    } catch (error) {
      this.desk.say(error.message, error.isGone ? "gone" : "refused");
    }
  }

  failed(error, typed, later) {
    if (!(error instanceof Refusal)) reportError(error);
    const { desk, editor } = this;
    this.isFormComing = false;
    const wasSaving = desk.isSaving;
    desk.isSaving = false;
    const lost = present([later.map((turn) => turn.typed?.text), editor.take()?.text]);
    const unsaved = wasSaving || !desk.cell ? typed : null;
    editor.put(unsaved?.row ? null : unsaved);
    desk.say(
      present([wasSaving && "Not saved.", error.message]).join(" "),
      error.isGone ? "gone" : "refused",
    );
    const closed = () => (unsaved?.row ? this.askForRow(unsaved.row) : editor.regainFocus());
    showFailure(error, { typed: unsaved?.text && unsaved, lost, keys: later.length }, closed);
    if (desk.list && !error.isGone) this.reconnect(); // what the page shows may be why
  }
}

new Review();
