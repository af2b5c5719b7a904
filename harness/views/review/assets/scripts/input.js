// Leads each key to its command or to the field, wherever the focus is, and brings the focus back to the field.

const ALWAYS = ["help", "search"];
const WHILE_TYPING = [...ALWAYS, "accept", "check"];
const SCROLLING = ["move", "skip", "takeOffer"];

class Input {
  constructor(editor, commands) {
    Object.assign(this, { editor, commands });
    addEventListener("keydown", (event) => this.pressed(event));
    addEventListener("pointerdown", () => (this.byPointer = true));
    addEventListener("click", ({ target }) => this.used(target.closest("button")));
    addEventListener("change", ({ target }) => this.byPointer && this.used(target.closest("select")));
  }

  pressed(event) {
    const { target, key } = event;
    const { editor } = this;
    this.byPointer = false;
    if (event.isComposing || document.querySelector("dialog:modal")) return;
    const form = document.querySelector("dialog[open]");
    if (form) return key === "Escape" && form.close();
    if (key === "Escape" || (key === "Enter" && target.matches("aside :is([type=search], select)"))) {
      event.preventDefault();
      if (target === editor.node) editor.put(null);
      return editor.focus();
    }
    const found = keyOf(event);
    if (!found) return isTyping(event) && !target.matches("input, select") && editor.focus();
    const [name, ...details] = found.does;
    if (this.belongsTo(target, name, event)) return;
    event.preventDefault();
    if (!event.repeat || found.repeats) this.commands[name](...details);
  }

  // Text, menus, buttons and what scrolls keep the keys that they have a use for.
  belongsTo(target, command, { key, ctrlKey, metaKey }) {
    if (target === this.editor.node) return !this.editor.isIdle && !WHILE_TYPING.includes(command);
    if (target.matches("input, select")) return !ALWAYS.includes(command);
    if (target.matches("button")) return (key === "Enter" || key === " ") && !ctrlKey && !metaKey;
    return target !== document.body && SCROLLING.includes(command);
  }

  // The keyboard stays on the source's own buttons, which are pressed many times over.
  used(control) {
    const staysThere = !this.byPointer && control?.closest(".original");
    if (control && !staysThere && !document.querySelector("dialog[open]")) this.editor.regainFocus();
  }
}

// A character, an accent or a paste. AltGr counts as Ctrl and Alt.
function isTyping({ key, ctrlKey, metaKey, altKey }) {
  if ((ctrlKey || metaKey) && !altKey) return key === "v";
  return key === "Dead" || [...key].length === 1;
}
