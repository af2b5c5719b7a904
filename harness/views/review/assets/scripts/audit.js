// The audit: drawing documents, and the accuracy statement so far. The server does all statistics.

// A small run keeps most of its documents for the queue and for teaching.
const firstDraw = (documents) => clamp(Math.ceil(documents / 4), 5, 20);

function auditView({ drawn, checked, statement }, { documents }, commands) {
  const more = element("input", {
    type: "number",
    name: "size",
    min: 1,
    value: firstDraw(documents),
    required: true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    commands.draw(drawn + more.valueAsNumber);
  };
  const draw = element(
    "form.draw",
    { onsubmit },
    field(drawn ? "More documents" : "Documents", more),
    element(drawn ? "button" : "button.main", { name: "draw" }, "Draw at random"),
  );
  if (!drawn)
    return [
      element("h2", {}, "How accurate is this sheet?"),
      element(
        "p",
        {},
        "An audit draws documents at random. You check each one whole, and get the share of wrong and of missed cells with 95% intervals.",
      ),
      quiet("Drawn documents leave the queue of cells, teach nothing, and cannot be put back."),
      draw,
    ];
  return [
    element(
      "p.count",
      {},
      element("b", {}, `${figure(checked)} of ${figure(drawn)}`),
      " drawn documents are checked.",
    ),
    element("progress", { max: drawn, value: checked, ariaHidden: "true" }),
    statementView(statement),
    draw,
  ];
}

function statementView({ state, headline, overall, columns, forecasts, notes }) {
  const row = (...cells) =>
    element(
      "tr",
      {},
      cells.map((content) => element("td", {}, content)),
    );
  const line = ({ table, column, wrong, missed, remark }) =>
    row(
      [placeText(table, column) || element("b", {}, "All cells"), remark && quiet(remark)],
      shareView(wrong),
      shareView(missed),
    );
  const needed = (count) => (count == null ? "–" : figure(count));
  const forecast = ({ margin, wrong, missed }) =>
    row(`±${counted(Number((100 * margin).toFixed(1)), "point")}`, needed(wrong), needed(missed));
  return element(
    `section.statement.${state}`,
    {},
    element("h2", {}, state === "provisional" ? "Accuracy so far (provisional)" : "Accuracy"),
    element("p", {}, headline),
    overall && plainTable(["", "Wrong", "Missed"], [overall, ...columns].map(line)),
    forecasts.length > 0 && [
      element("h3", {}, "More documents to audit, for a margin"),
      plainTable(["Margin", "Wrong", "Missed"], forecasts.map(forecast)),
    ],
    notes.map((note) => quiet(note)),
  );
}

const tenths = (thousandths) => `${(thousandths / 10).toFixed(1)}%`;

// As in the headline and the workbook, an interval is rounded outwards, and no error is rounded away.
function shareView(found) {
  if (!found) return "–";
  const { share, low, high, count, of } = found;
  const interval = `${tenths(Math.floor(1000 * low + 1e-9))} to ${tenths(Math.ceil(1000 * high - 1e-9))}`;
  return [
    element("b", {}, share > 0 && share < 0.001 ? "under 0.1%" : tenths(1000 * share)),
    quiet(`${figure(count)} of ${figure(of)}`),
    low !== high && quiet(interval),
  ];
}
