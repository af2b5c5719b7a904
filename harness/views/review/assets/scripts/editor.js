// The field that takes all typing. While it is idle, its keys are those of keys.js.

const isTouch = () => matchMedia("(pointer: coarse)").matches;

class Editor {
  constructor(changed) {
    this.changed = changed;
    const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false, enterKeyHint: "done" };
    this.node = element("textarea", { name: "value", rows: 1, ...plain, oninput: changed });
  }

  // `opening` is there while the field holds, or is about to hold, all of a cell.
  get isIdle() {
    return !this.opening && this.node.value === "";
  }

  get isDirty() {
    return this.node.value !== (this.opening?.text ?? "");
  }

  // The cell's text comes when it is known which cell that is. Keys that are quicker go on from it.
  open() {
    const opening = (this.opening = {});
    this.focus();
    return (text) => {
      if (this.opening !== opening) return;
      opening.text = text;
      this.node.value = text + this.node.value;
      this.changed();
    };
  }

  // Empties the field, and gives what was typed, if anything.
  take() {
    const { opening, node } = this;
    const typed = {
      text: node.value,
      isWhole: Boolean(opening),
      goesOn: Boolean(opening) && opening.text == null,
    };
    this.put(null);
    return typed.text.trim() || typed.isWhole ? typed : null;
  }

  put(typed) {
    this.opening = typed?.isWhole && !typed.goesOn ? { text: "" } : null;
    this.node.value = typed?.text ?? "";
    this.changed();
  }

  // After a dialog, Chromium may leave the field with the focus but no caret, and would drop what is typed.
  focus() {
    const { node } = this;
    node.focus({ preventScroll: true });
    node.setSelectionRange(node.selectionStart, node.selectionEnd, node.selectionDirection);
  }

  // On a phone, focus would bring the keyboard up over the page.
  regainFocus() {
    if (!isTouch()) this.focus();
  }

  describe(cell) {
    const kind =
      cell?.plan && cell.plan.type !== "text" && cell.plan.type !== "choice" ? ` (${cell.plan.type})` : "";
    const asked = cell?.isList ? "Type a value to add to the list" : "Type the right value";
    this.node.placeholder = !cell ? "" : this.opening ? "Saving this leaves the cell blank" : asked + kind;
    this.node.ariaLabel = cell ? `The right value for ${cellText(cell)}` : "Keys";
    this.node.rows = Math.min(8, this.node.value.split("\n").length);
  }
}
