// Puts gold and several runs' tables for one example into one order of tables, rows and columns. No DOM here.
//
// A sheet is one table as all sides have it: {name, kind, columns, lines, has}. The sides are gold, then each run.
// A line is one row: {name, sides}, where a side that has the row holds `cells`, `blanks` and `missed`, each a list
// with `column` and `value`. A run's side also has the row's position `at`, and may have a finding of its name, `named`.

const GOLD = 0;
const MOST_CANDIDATES = 200; // rows of one name among which a changed row looks for its like

function layOut(gold, predictions) {
  const sheets = new Map();
  const add = (key, side, table, rows) => {
    if (!sheets.has(key))
      sheets.set(key, { name: table.name, kind: table.kind, columns: new Set(), lines: [], has: new Set() });
    const sheet = sheets.get(key);
    sheet.has.add(side);
    for (const column of table.kind === "record" ? [""] : table.columns) sheet.columns.add(column);
    for (const { column } of rows.flatMap((row) => row.blanks ?? [])) if (column) sheet.columns.add(column);
    placeRows(sheet.lines, side, rows);
  };
  (gold ?? []).forEach((table, at) => table.rows.length && add(at, GOLD, table, goldRows(table)));
  predictions.forEach((prediction, run) => {
    const side = run + 1;
    for (const table of [...prediction.tables, ...leftOutTables(prediction, gold)]) {
      let key = table.gold ?? table.name.toLowerCase();
      while (sheets.get(key)?.has.has(side)) key += "+";
      add(key, side, table, foundRows(table, prediction));
    }
    for (const [at, missed] of groupBy(prediction.missed, (cell) => cell.gold))
      placeMissed(sheets.get(at), side, missed);
  });
  return [...sheets.values()];
}

function goldRows(table) {
  const byName = groupBy(table.cells, ([row]) => row);
  const rows = table.listed?.length ? table.listed : table.rows.map((name) => [name, byName.get(name) ?? []]);
  return rows.map(([name, cells]) => ({
    name,
    cells: cells.map(([, column, value]) => ({ column, value })),
  }));
}

const findingsOf = (table, pairs = []) => pairs.filter(([name]) => name === table.name).map(([, own]) => own);

// The table's rows, then those that were left out although some samples had them.
function foundRows(table, { disputed, blanks, names }) {
  // The first release stored no positions, and its rows have distinct names.
  const isOld = table.cells.length > 0 && table.cells[0].at == null;
  const position = ({ at, row }) => at ?? (isOld ? table.rows.indexOf(row) : -1);
  const empty = [...findingsOf(table, disputed), ...findingsOf(table, blanks)];
  const [cells, blanksAt, named] = [
    table.cells,
    empty.map((finding) => ({ ...finding, isBlank: true })),
    [...findingsOf(table, names), ...(table.doubtful_names ?? [])],
  ].map((findings) => groupBy(findings, position));
  const rows = table.rows.map((name, at) => ({
    name,
    at,
    cells: cells.get(at) ?? [],
    blanks: blanksAt.get(at) ?? [],
    named: named.get(at)?.[0],
  }));
  return [...rows, ...leftOutRows(blanksAt.get(-1) ?? [])];
}

// A row that was left out and had no values has one finding, of its name.
const isBareName = ({ at, row, column, value }) => at == null && !column && value === row;

// A row's findings follow one another, so a column that comes back starts the next row.
function leftOutRows(findings) {
  const rows = [];
  for (const finding of findings) {
    const { name, blanks } = rows.at(-1) ?? {};
    const hasColumn = (other) => other.column === finding.column;
    if (name === finding.row && (hasColumn(blanks.at(-1)) || !blanks.some(hasColumn))) blanks.push(finding);
    else
      rows.push({
        name: finding.row,
        at: null,
        leftOut: rows.length,
        cells: [],
        blanks: [finding],
        named: isBareName(finding) ? finding : undefined,
        absent: true,
      });
  }
  return rows;
}

// Those of which only disputed blanks are left.
function leftOutTables({ tables, disputed = [], blanks = [] }, gold) {
  const lacking = [...disputed, ...blanks].filter(([name]) => !tables.some((table) => table.name === name));
  return [...groupBy(lacking, ([name]) => name)].map(([name, [[, first]]]) => {
    const inGold = (gold ?? []).findIndex((table) => table.name.toLowerCase() === name.toLowerCase());
    const kind = first.column || isBareName(first) ? "matrix" : "record";
    return { name, kind, rows: [], columns: [], cells: [], gold: inGold < 0 ? null : inGold };
  });
}

const cellKey = ({ column, value }) => JSON.stringify([column, value]);
const rowKey = (name, cells) => JSON.stringify([name, cells.map(cellKey).sort()]);
const firstCells = (line) => line.sides.find(Boolean).cells;

// A row goes to a line of its name: one that is the same, else the one that shares most cells, else any, else a new one.
function placeRows(lines, side, rows) {
  const isFree = (line) => !line.sides[side];
  const place = (waiting, lineFor) =>
    waiting.filter((row) => {
      const line = lineFor(row);
      if (line) line.sides[side] = { blanks: [], ...row, missed: [] };
      return !line;
    });
  const newLine = (name) => lines[lines.push({ name, sides: [] }) - 1];
  if (!lines.length) return place(rows, (row) => newLine(row.name));
  const same = groupBy(lines, (line) => rowKey(line.name, firstCells(line)));
  const changed = place(rows, (row) => same.get(rowKey(row.name, row.cells))?.shift());
  const named = groupBy(lines.filter(isFree), (line) => line.name);
  const unlike = place(changed, (row) => takeClosest(named.get(row.name) ?? [], row));
  place(unlike, (row) => named.get(row.name)?.shift() ?? newLine(row.name));
}

function takeClosest(lines, row) {
  const own = new Set(row.cells.map(cellKey));
  const shared = lines
    .slice(0, MOST_CANDIDATES)
    .map((line) => firstCells(line).filter((cell) => own.has(cellKey(cell))).length);
  const most = Math.max(0, ...shared);
  return most > 0 ? lines.splice(shared.indexOf(most), 1)[0] : null;
}

// A missed cell is named as it was scored: a row without a name by its first value, and a second copy as "NAME #2".
function placeMissed(sheet, side, missed) {
  const inGold = sheet.lines.filter((line) => line.sides[GOLD]);
  const byName = groupBy(inGold, (line) => (line.name || (firstCells(line)[0]?.value ?? "")).toLowerCase());
  for (const cell of missed) {
    const name = cell.row.toLowerCase();
    const named = byName.get(name) ?? byName.get(name.replace(/ #\d+$/, "")) ?? [];
    const holds = (cells) => cells?.some((other) => cellKey(other) === cellKey(cell));
    const lacks = ({ sides }) => !holds(sides[side]?.cells) && !holds(sides[side]?.missed);
    let line =
      named.find((other) => holds(other.sides[GOLD].cells) && lacks(other)) ?? named.find(lacks) ?? named[0];
    if (!line) {
      line = { name: cell.row, sides: [{ cells: [], blanks: [], missed: [] }] };
      sheet.lines.push(line);
      byName.set(name, [line]);
    }
    (line.sides[side] ??= { cells: [], blanks: [], missed: [], absent: true }).missed.push(cell);
    sheet.columns.add(cell.column);
  }
}

const hasRow = (line, side) => Boolean(line.sides[side]) && !line.sides[side].absent;
const cellsAt = (line, side, column, kind = "cells") =>
  line.sides[side]?.[kind].filter((cell) => cell.column === column) ?? [];

function differs(line, column, one, other) {
  const values = (side) =>
    JSON.stringify(
      cellsAt(line, side, column)
        .map((cell) => cell.value)
        .sort(),
    );
  return values(one) !== values(other);
}
