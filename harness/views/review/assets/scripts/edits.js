// What can be put in a cell, and the edits of harness/corrections/edits.py that put it there. No DOM here.

const MOST_OFFERS = 6;

// Each has the cell's `values` if it is taken. Those against a list's riskiest member come first.
function offersFor({ found, byRisk, values, isList }) {
  const offers = byRisk.flatMap((finding) => {
    const isOffered = finding.isBlank && finding.value && !finding.origin;
    const readings = [...(isOffered ? [[finding.value, finding.support]] : []), ...rivalsOf(finding)];
    if (isList && markOf(finding).style === "doubtful") readings.push([""]);
    return readings.map(([value, share]) => {
      if (!isList) return { value, share, values: present([value]) };
      if (finding.isBlank) return { value, share, values: [...values, value], remark: "add" };
      const replaced = present(values.with(found.indexOf(finding), value));
      const title = value || `Without ${finding.value}`;
      return { value, title, share, values: replaced, remark: value && `for ${finding.value}` };
    });
  });
  const distinct = groupBy(offers, (offer) => JSON.stringify(offer.values));
  distinct.delete(JSON.stringify(values));
  return [...distinct.values()].map(([first]) => first).slice(0, MOST_OFFERS);
}

// All that a column can hold, where that is known. A child row names its parent's.
function choicesFor({ plan, sheet, place }, document) {
  if (plan?.type === "boolean") return ["true", "false"];
  if (!place.column || place.column !== sheet.plan?.link) return plan?.choices ?? [];
  const parents = ownRows(document, sheet.plan.parent);
  const inUse = sheet.lines.flatMap((line) => cellsAt(line, OWN, place.column));
  return [...new Set(present([parents.map(({ name }) => name), inUse.map(({ value }) => value)]))];
}

// A list has a member a line. Any other value is one line, though it was copied from two.
function typedValues(text, isList) {
  const lines = present(text.split("\n").map((line) => line.trim()));
  return isList ? lines : present([lines.join(" ")]);
}

function addressOf({ place: { table, at, row, column }, values, byRisk }) {
  const leftOut = at == null && byRisk.length > 0 && { row, offered: byRisk[0].value };
  return { table, at, column: column ?? "", old: values, ...leftOut };
}

function setting(cell, values) {
  const { table, at } = cell.place;
  if (!cell.isName || cell.blanks.length) return { kind: "set", ...addressOf(cell), new: values };
  if (at == null) return { kind: "add_row", table, name: values[0] };
  return { kind: "rename", table, at, name: values[0] };
}

// Accepting any cell of a row that was left out accepts that it stays out.
function confirming(cell) {
  const { at, blanks, leftOut } = cell.line.sides[OWN];
  if (cell.isName && at != null) return [setting(cell, [cell.line.name])];
  if (leftOut == null || cell.sheet.oneRow || cell.blanks.length)
    return [{ kind: "confirm", ...addressOf(cell) }];
  const place = { ...cell.place, column: blanks[0].column };
  return [{ kind: "confirm", ...addressOf({ place, byRisk: blanks, values: [] }) }];
}

const ownRows = ({ sheets }, table) => named(sheets, table)?.lines.filter((line) => hasRow(line, OWN)) ?? [];
const keeping = ({ id }, where) => ({ kind: "settle", conflict: id, keep: true, ...where });

// The rows on which a conflict's correction can be made anew, if it needs one.
function rowsFor({ kind, table }, document) {
  const needsRow = !named(document.sheets, table)?.oneRow && !["check", "move"].includes(kind);
  return needsRow ? ownRows(document, table) : [];
}

// The rows under which a conflict's row can be added anew, if it is a child.
const parentsFor = ({ kind, table }, document) =>
  kind === "add_row" ? ownRows(document, named(document.sheets, table)?.plan?.parent) : [];

// The likeliest ways to make it anew. Those of a document that has left the run can only follow its text.
function keepings(conflict, document) {
  const { kind, table, candidates = [] } = conflict;
  if (document.sameTextAs != null)
    return [{ edit: keeping(conflict), text: `Move its corrections to ${document.sameTextAs}` }];
  const rows = rowsFor(conflict, document);
  const onRows = candidates
    .filter((at) => rows[at])
    .slice(0, MOST_OFFERS)
    .map((at) => [at, `Apply it to ${rowText(rows[at])}`]);
  const asItIs =
    {
      check: "Mark the document as checked, as it is now",
      add_row: parentsFor(conflict, document).length < 2 && "Add it as a new row",
    }[kind] ??
    (named(document.sheets, table)?.oneRow && "Apply it all the same");
  const ways = document.example.error ? [] : [...onRows, ...(asItIs ? [[null, asItIs]] : [])];
  return ways.map(([at, text]) => ({ edit: keeping(conflict, { at }), text }));
}

// The cell that a conflict is most likely about, whose passage helps to settle it.
function likeliestCell({ table, column, candidates = [] }, document) {
  const sheet = named(document.sheets, table);
  const line = sheet?.lines[sheet.oneRow ? 0 : candidates[0]];
  return line && document.cell(placeOf(sheet, line, column || sheet.fields.at(-1)));
}

function rowText(line) {
  const { at, cells } = line.sides[OWN];
  const words = present([line.name, cells.slice(0, 3).map(({ value }) => value)]).join(", ");
  return present([`row ${figure(at + 1)}`, words]).join(": ");
}

function cellText({ place: { table, at, column }, line, isName, sheet }) {
  const own = line.name || (at == null ? "a row left out" : `row ${figure(at + 1)}`);
  return placeText(table, own, isName ? sheet.plan?.key?.name || "its name" : column);
}
