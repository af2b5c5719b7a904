// A document as the server gave it, laid out with all the tables and columns that it may have. No DOM here.
//
// A place is a cell's {table, at, row, column}, or {conflict} with a conflict's id. A row that was left out has
// no `at`, but a number among those, `leftOut`.

const OWN = 1; // its side in a layout
const NAME = null; // the column of the rows' names

class OpenDocument {
  // Without a schema, `added` is the {table, column} of a column that it lacks and is about to get.
  constructor(given, { tables: plans, hasSchema }, added = {}) {
    Object.assign(this, given, { given });
    this.isBlind = given.inAudit;
    this.size = given.prediction.tables.reduce((sum, { cells }) => sum + cells.length, 0);
    this.conflicts = given.prediction.conflicts ?? [];
    const found = layOut(null, [this.isBlind ? blinded(given.prediction) : given.prediction]);
    for (const alike of groupBy(found, ({ name }) => name).values())
      alike.slice(1).forEach((sheet, at) => (sheet.name += ` (${at + 2})`)); // as edits name them
    const takesAll = !given.hasLeft && (hasSchema || !found.length);
    const lacking = takesAll ? plans.filter((plan) => !named(found, plan.name)) : [];
    named(found, added.table)?.columns.add(added.column);
    const rank = ({ name }) => (hasSchema ? plans.indexOf(named(plans, name)) : 0);
    this.sheets = [...found, ...lacking.map((plan) => emptySheet(plan, hasSchema))]
      .map((sheet) => planned(sheet, named(plans, sheet.name), hasSchema))
      .sort((one, other) => rank(one) - rank(other));
  }

  // All about a place, or nothing if it is no longer there.
  cell(place) {
    const sheet = named(this.sheets, place?.table);
    const line = sheet?.lines[positionOf(sheet, place)];
    if (!line || !sheet.fields.includes(place.column)) return null;
    const { column } = place;
    const isName = column === NAME;
    const { at, named: name } = line.sides[OWN];
    const findings = isName
      ? present([name])
      : [...cellsAt(line, OWN, column), ...cellsAt(line, OWN, column, "blanks")];
    const [found, blanks] = [findings.filter((own) => !own.isBlank), findings.filter((own) => own.isBlank)];
    const values = isName ? present([at != null && line.name]) : found.map((finding) => finding.value);
    const plan = isName ? sheet.plan?.key : named(sheet.plan?.columns ?? [], column);
    const byRisk = findings.toSorted((one, other) => (other.risk ?? 0) - (one.risk ?? 0));
    const isList = Boolean(plan?.many) || values.length > 1;
    return { place, sheet, line, isName, found, blanks, byRisk, values, plan, isList };
  }

  conflict(place) {
    return this.conflicts.find(({ id }) => id === place?.conflict);
  }

  // The place of an entry of the queue.
  locate({ table, at, row, column, state, risk }) {
    if (state === "conflict") {
      const own = this.conflicts.find((c) => c.table === table && c.row === row && c.column === column);
      return own ? { conflict: own.id } : this.start();
    }
    const isName = state === "name" || (!column && named(this.sheets, table)?.kind === "matrix");
    const place = { table, at, row, column: isName ? NAME : column };
    if (at != null) return this.nearest(place);
    const offered = (line) => cellsAt(line, OWN, column, "blanks");
    const lines = (named(this.sheets, table)?.lines ?? []).filter(
      (line) => !hasRow(line, OWN) && line.name === row,
    );
    const line = lines.find((own) => offered(own).some((finding) => finding.risk === risk)) ?? lines[0];
    return this.nearest({ ...place, leftOut: line?.sides[OWN].leftOut });
  }

  start() {
    return this.conflicts.length ? { conflict: this.conflicts[0].id } : this.firstCell();
  }

  firstCell() {
    const sheet = this.sheets.find(({ lines }) => lines.length);
    return sheet ? placeIn(sheet, 0, sheet.fields[0]) : null;
  }

  // The place's row by its name, where a rerun may have moved it.
  follow(place) {
    const sheet = named(this.sheets, place?.table);
    const alike = sheet?.lines.filter(({ name }) => name === place.row) ?? [];
    return alike.length === 1 ? placeOf(sheet, alike[0], place.column) : place;
  }

  // The place itself or, if its row has gone or come, the closest.
  nearest(place) {
    if (this.cell(place) || this.conflict(place)) return place;
    const sheet = named(this.sheets, place?.table);
    if (!sheet?.lines.length) return this.start();
    const position =
      place.at ?? sheet.lines.findLastIndex((line) => hasRow(line, OWN) && line.name === place.row);
    const column = sheet.fields.includes(place.column) ? place.column : sheet.fields[0];
    return placeIn(sheet, clamp(position, 0, sheet.lines.length - 1), column);
  }

  // The next place in reading order, or with `by` = -1 the one before. Nothing at the ends.
  along(place, by) {
    const cell = this.cell(place);
    if (!cell) return this.firstCell();
    const { sheet } = cell;
    const width = sheet.fields.length;
    const count = positionOf(sheet, place) * width + sheet.fields.indexOf(place.column) + by;
    if (count < 0 || count >= width * sheet.lines.length) return this.beyond(sheet, by);
    return placeIn(sheet, Math.floor(count / width), sheet.fields[count % width]);
  }

  // The place below, or with `by` = -1 above.
  down(place, by) {
    const sheet = this.cell(place)?.sheet;
    if (!sheet || isForm(sheet)) return this.along(place, by);
    const position = positionOf(sheet, place) + by;
    return sheet.lines[position] ? placeIn(sheet, position, place.column) : this.beyond(sheet, by);
  }

  beyond(sheet, by) {
    const filled = this.sheets.filter(({ lines }) => lines.length);
    const next = filled[filled.indexOf(sheet) + by];
    if (!next) return null;
    return by > 0
      ? placeIn(next, 0, next.fields[0])
      : placeIn(next, next.lines.length - 1, next.fields.at(-1));
  }
}

const named = (items, name) => items.find((item) => item.name === name);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const isSamePlace = (one, other) =>
  ["table", "at", "leftOut", "column", "conflict"].every((key) => one?.[key] === other?.[key]) &&
  (one?.at != null || one?.row === other?.row);

// Rows that were left out follow the table's own.
function positionOf({ lines }, { at, row, leftOut }) {
  if (at != null) return lines[at]?.sides[OWN].at === at ? at : -1;
  return lines.findIndex(
    ({ name, sides }) => sides[OWN].at == null && sides[OWN].leftOut === leftOut && name === row,
  );
}

function placeOf(sheet, { name, sides }, column) {
  const { at, leftOut } = sides[OWN];
  return { table: sheet.name, at, leftOut, row: name, column };
}

const placeIn = (sheet, position, column) => placeOf(sheet, sheet.lines[position], column);

// Without a schema, a table of one row is a record.
function emptySheet({ name, oneRow }, hasSchema) {
  const isRecord = oneRow && !hasSchema;
  return { name, kind: isRecord ? "record" : "matrix", columns: new Set(isRecord ? [""] : []), lines: [] };
}

// `fields` are the columns that can be chosen, and `absent` those that only other documents have.
function planned(sheet, plan, hasSchema) {
  const isMatrix = sheet.kind === "matrix";
  const wanted = isMatrix && plan ? present([plan.link, plan.columns.map(({ name }) => name)]) : [];
  const columns = new Set(hasSchema || !sheet.lines.length ? [...wanted, ...sheet.columns] : sheet.columns);
  const oneRow = isMatrix && hasSchema && Boolean(plan?.oneRow);
  const blank = { name: WHOLE_DOCUMENT, sides: [null, { at: null, cells: [], blanks: [] }] };
  const lines = oneRow && !sheet.lines.length ? [blank] : sheet.lines;
  const hasNames = !hasSchema || Boolean(plan?.key);
  const absent = wanted.filter((column) => !columns.has(column));
  return {
    ...sheet,
    plan,
    absent,
    columns,
    lines,
    oneRow,
    hasNames,
    fields: hasNames ? [NAME, ...columns] : [...columns],
  };
}

// An audit is fair only if the eye is drawn to no cell, so it sees values and passages alone.
function blinded(prediction) {
  const plain = ({ row, at, column, value, origin, was, passage, mention, page }) => ({
    row,
    at,
    column,
    value,
    origin,
    was,
    passage,
    mention,
    page,
  });
  const tables = prediction.tables.map((table) => ({
    ...table,
    cells: table.cells.map(plain),
    doubtful_names: [],
  }));
  return { ...prediction, tables, disputed: [] };
}
