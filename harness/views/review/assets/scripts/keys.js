// The keys. None of them can start a value, so whatever is typed is a correction.

// `does` names one of the page's commands. Only those that `repeat` may be held down.
const KEYS = [
  { keys: ["Enter"], does: ["accept"], help: "Accept the cell, or save what you typed, and go on" },
  { keys: ["Space"], does: ["takeOffer", 0], help: "Take the first rival" },
  { keys: ["Shift+Space"], does: ["takeOffer", 1], help: "Take the second rival" },
  { keys: ["Delete"], does: ["blank"], help: "Blank the cell" },
  {
    keys: ["F2"],
    does: ["edit"],
    help: "Edit what the cell holds. In a list, Shift+Enter starts a line",
  },
  { keys: ["Ctrl+Z"], does: ["undo"], help: "Undo" },
  { keys: ["Shift+↓", "PageDown"], does: ["skip", 1], repeats: true, help: "Next in the list" },
  { keys: ["Shift+↑", "PageUp"], does: ["skip", -1], repeats: true, help: "Back in the list" },
  { keys: ["↓"], does: ["move", "down", 1], repeats: true },
  { keys: ["↑"], does: ["move", "down", -1], repeats: true },
  { keys: ["→"], does: ["move", "along", 1], repeats: true },
  { keys: ["←"], does: ["move", "along", -1], repeats: true },
  { keys: ["Ctrl+I"], does: ["askForRow"], help: "Insert a row" },
  { keys: ["Shift+Delete"], does: ["removeRow"], help: "Remove the row" },
  { keys: ["Ctrl+Enter"], does: ["check"], help: "Mark the whole document as checked, and go on" },
  { keys: ["Ctrl+K"], does: ["search"], help: "Search" },
  { keys: ["F1"], does: ["help"], help: "This help" },
];
const KEY_NAMES = { " ": "Space", ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→" };

// With Alt there is none: AltGr counts as Ctrl and Alt, and types letters.
function keyOf({ key, code, ctrlKey, metaKey, shiftKey, altKey }) {
  if (altKey) return null;
  const isOtherScript = /^\p{L}$/u.test(key) && !/^[a-z]$/i.test(key);
  const letter = isOtherScript ? code.replace("Key", "") : key.toUpperCase();
  const name = KEY_NAMES[key] ?? (key.length === 1 ? letter : key);
  const pressed = present([(ctrlKey || metaKey) && "Ctrl", shiftKey && "Shift", name]).join("+");
  return KEYS.find(({ keys }) => keys.includes(pressed));
}

const keyCap = (name) => element("kbd", { ariaHidden: "true" }, name);

// A button for what a key does. A double click counts once, or its second half would hit the next cell.
function keyButton(text, commands, ...does) {
  const key = KEYS.find((own) => own.does.every((part, at) => part === does[at]))?.keys[0];
  const [name, ...details] = does;
  const onclick = (event) => event.detail < 2 && commands[name](...details);
  return button([element("span", {}, text), key && keyCap(key)], onclick, {
    name,
    ariaKeyShortcuts: key?.replace("Ctrl", "Control"),
  });
}
