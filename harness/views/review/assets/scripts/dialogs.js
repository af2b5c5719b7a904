// The help, and the word that something was not saved.

function makeDialog(title, closed, ...content) {
  // The heading has the focus, so that keys meant for the next cells press no button.
  const heading = element("h2", { tabIndex: -1, autofocus: true }, title);
  const node = element("dialog", { ariaLabel: title }, heading, content);
  const close = button(["Close", keyCap("Esc")], () => node.close(), { name: "close" });
  node.onclose = () => {
    node.remove();
    closed();
  };
  heading.after(close);
  document.body.append(node);
  return node;
}

function showHelp(closed) {
  const line = (keys, help) =>
    element(
      "tr",
      {},
      element(
        "td",
        {},
        keys.map((key) => element("kbd", {}, key)),
      ),
      element("td", {}, help),
    );
  const lines = [
    line(["a…z", "0…9"], "Typing corrects the cell. In a list, it adds a value"),
    line(["Esc"], "Discard what you typed"),
    line(["←", "↑", "↓", "→"], "Move in the document's tables"),
    KEYS.filter(({ help }) => help).map(({ keys, help }) => line(keys, help)),
  ];
  const content = [element("table.keys", {}, lines), quiet("On a Mac, ⌘ does for Ctrl.")];
  makeDialog("Keys", closed, content).showModal();
}

// `lost` are the texts that were typed for later cells, and `keys` counts all that was called off.
function showFailure(error, { typed, lost, keys }, closed) {
  const node = makeDialog(
    error.isGone ? "The server is gone" : "That did not work",
    closed,
    element("p", { role: "alert" }, error.message),
    typed && element("p", {}, `${valuesText([typed.text])} is not saved, and stays in the field.`),
    keys > 0 && element("p", {}, `${counted(keys, "later key")} did nothing.`),
    lost.length > 0 && element("p", {}, `Typed for later cells, and not saved: ${valuesText(lost)}.`),
  );
  node.classList.add("failure");
  node.showModal();
}
