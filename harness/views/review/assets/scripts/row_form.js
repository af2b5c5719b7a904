// The form for a new row. It leaves the source free, to be read, scrolled and copied from.

// `add` gets the edit. `given` has its `table`. It is one that was refused, or has the `start` of what is typed.
function showRowForm({ document, place }, given, add, closed) {
  const sheets = document.sheets.filter(({ oneRow }) => !oneRow);
  const [inputs, tables] = [element("div"), sheets.map(({ name }) => [name, name])];
  let row;
  const show = (table, values = {}) => {
    const sheet = named(sheets, table);
    row = rowInputs(document, sheet, { parent: parentNear(document, sheet, place), ...values });
    fill(inputs, row.fields);
  };
  const table = menu("table", tables, show);
  table.value = (named(sheets, given.table) ?? sheets[0]).name;
  show(table.value, given);
  const onsubmit = (event) => {
    event.preventDefault();
    node.close();
    add({ kind: "add_row", table: table.value, ...row.read() });
  };
  const submit = element("button.main", {}, "Add the row", keyCap("Enter"));
  const form = element("form", { onsubmit }, field("Table", table), inputs, submit);
  const node = makeDialog("A new row", closed, form);
  node.classList.add("row");
  node.show();
  const first = form.querySelector("input, textarea");
  if (first) first.value += given.start ?? "";
  (first ?? table).focus();
}

function rowInputs(document, { plan, kind, hasNames, columns: all }, given) {
  const name = element("input", { required: true, autocomplete: "off", value: given.name ?? "" });
  const parent = rowMenu("parent", ownRows(document, plan?.parent));
  Object.assign(parent, { required: true, value: given.parent });
  const columns = [...all].filter((column) => column !== plan?.link);
  const inputs = columns.map((column) => {
    const { many, type = "text", choices = [] } = named(plan?.columns ?? [], column) ?? {};
    const placeholder = many ? "One value a line" : choices.join(", ") || (type === "text" ? "" : type);
    const value = given.cells?.[column]?.join("\n") ?? "";
    return element(many ? "textarea" : "input", { autocomplete: "off", placeholder, value });
  });
  const read = () => {
    const cells = columns
      .map((column, at) => [column, typedValues(inputs[at].value, inputs[at].localName === "textarea")])
      .filter(([, values]) => values.length);
    const at = plan?.parent ? Number(parent.value) : null;
    return { name: name.value.trim(), cells: Object.fromEntries(cells), parent: at };
  };
  const fields = [
    plan?.parent && field(plan.link, parent),
    hasNames && field(plan?.key?.name || (kind === "record" ? "Attribute" : "Name"), name),
    columns.map((column, at) => field(column || "Value", inputs[at])),
  ];
  return { fields, read };
}

// The chosen row, or its parent. Where that says nothing and there are several, the user must choose.
function parentNear(document, { name, plan }, place) {
  const parents = place?.table === name && named(document.prediction.tables, name)?.parents;
  const near = place?.table === plan?.parent ? place?.at : parents ? parents[place.at] : null;
  return near ?? (ownRows(document, plan?.parent).length === 1 ? 0 : "");
}

function rowMenu(name, lines) {
  const rows = lines.map((line, at) => [at, rowText(line)]);
  return menu(name, rows, () => {});
}
