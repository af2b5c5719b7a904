// The help, the form for a new row, and the word that something was not saved.

function showDialog(title, closed, ...content) {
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
  node.showModal();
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
  showDialog("Keys", closed, element("table.keys", {}, lines), quiet("On a Mac, ⌘ does for Ctrl."));
}

// `lost` are the texts that were typed for later cells, and `keys` counts all that was called off.
function showFailure(error, { typed, lost, keys }, closed) {
  const node = showDialog(
    error.isGone ? "The server is gone" : "That did not work",
    closed,
    element("p", { role: "alert" }, error.message),
    typed && element("p", {}, `${valuesText([typed.text])} is not saved, and stays in the field.`),
    keys > 0 && element("p", {}, `${counted(keys, "later key")} did nothing.`),
    lost.length > 0 && element("p", {}, `Typed for later cells, and not saved: ${valuesText(lost)}.`),
  );
  node.classList.add("failure");
}

// `add` gets the edit. `given` is one that was refused, to be put right, or has the `start` of what is typed.
function showRowForm({ sheets }, sheet, add, closed, given) {
  const { plan, kind, hasNames } = sheet;
  const name = element("input", { required: true, autocomplete: "off", value: given.name ?? "" });
  const parents = (named(sheets, plan?.parent)?.lines ?? []).filter((line) => hasRow(line, OWN));
  const parent = menu(
    "parent",
    parents.map((line, at) => [at, rowText(line)]),
    () => {},
  );
  Object.assign(parent, { required: true, value: given.parent ?? 0 });
  const columns = [...sheet.columns].filter((column) => column !== plan?.link);
  const inputs = columns.map((column) => {
    const { many, type = "text", choices = [] } = named(plan?.columns ?? [], column) ?? {};
    const placeholder = many ? "One value a line" : choices.join(", ") || (type === "text" ? "" : type);
    const value = given.cells?.[column]?.join("\n") ?? "";
    return element(many ? "textarea" : "input", { autocomplete: "off", placeholder, value });
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const cells = columns
      .map((column, at) => [column, typedValues(inputs[at].value, inputs[at].localName === "textarea")])
      .filter(([, values]) => values.length);
    const row = { name: name.value.trim(), cells: Object.fromEntries(cells) };
    node.close();
    add({ kind: "add_row", table: sheet.name, ...row, parent: plan?.parent ? Number(parent.value) : null });
  };
  const form = element(
    "form",
    { onsubmit },
    plan?.parent && field(plan.link, parent),
    hasNames && field(plan?.key?.name || (kind === "record" ? "Attribute" : "Name"), name),
    columns.map((column, at) => field(column || "Value", inputs[at])),
    element("button.main", {}, "Add the row", keyCap("Enter")),
  );
  const node = showDialog(`A new row of ${sheet.name}`, closed, form);
  const first = form.querySelector("input, textarea");
  if (first) first.value += given.start ?? "";
  (first ?? form.elements[0]).focus();
}
