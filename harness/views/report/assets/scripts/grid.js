// Some lines of a sheet as a table. `parts` makes its `rowHeading`, `columnHeading` and `cell`, and maybe a `corner`.

// A document's only row reads best downwards, like a form.
const isForm = ({ kind, lines }) =>
  kind === "matrix" && lines.length === 1 && lines[0].name === WHOLE_DOCUMENT;

function grid(sheet, lines, { rowHeading, columnHeading, cell, corner = element("td.corner") }) {
  const columns = [...sheet.columns];
  const row = (...cells) => element("tr", {}, cells);
  if (isForm(sheet)) {
    const fields = columns.map((column) => row(columnHeading(column, "row"), cell(lines[0], column)));
    return element("table.grid.record", {}, fields);
  }
  const header =
    sheet.kind === "matrix" && row(corner, ...columns.map((column) => columnHeading(column, "col")));
  const rows = lines.map((line) => row(rowHeading(line), ...columns.map((column) => cell(line, column))));
  return element(`table.grid.${sheet.kind}`, {}, header, rows);
}
