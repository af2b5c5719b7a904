// One value in a run's table: its mark, and what there is to say about it.

const VERDICTS = {
  right: ["right", "✓", "Right."],
  wrong_value: ["wrong", "✗", "Wrong value."],
  renamed_header: ["extra", "+", "Gold has this value under another header."],
  invented_cell: ["extra", "+", "Not in gold."],
};
const MISSING = ["missing", "−", "Missing."];
const MOVED = ["moved", "→", "The run has this value under another header, not here."];

function markKey(hasGold, paired) {
  const sample = (style, text) => element(`span.cell.${style}`, {}, text);
  const marks = hasGold
    ? [
        sample("right", "✓ right"),
        sample("wrong", "✗ wrong"),
        sample("extra", "+ extra"),
        sample("missing", "− missing"),
        sample("moved", "→ under another header"),
      ]
    : [];
  const hint = element("span.quiet", {}, "A small figure is support below 100%. Choose a cell for more.");
  const others = findingsKey(hasGold ? ["disputed", "corrected"] : Object.keys(MARKS));
  return element("p.key", {}, marks, others, paired && sample("differs", "A and B differ"), hint);
}

// A run knows only the samples that it used and could read: `first` has seen one, however many the pool holds.
function sampledText({ samples, failures }, sampled) {
  const readable = samples - (failures.unreadable ?? 0) - (failures.cut_off ?? 0) - (failures.refused ?? 0);
  if (readable < 1) return "This run had no readable sample.";
  const kind = readable < samples ? "readable sample" : "sample";
  if (readable === 1) return `The one ${kind} that this run used ${sampled ? "had" : "did not have"} it.`;
  return `${sampled ? "At least one" : "None"} of the ${counted(readable, kind)} that this run used had it.`;
}

// `view` has the example's `source` and the page's `detail` panel.
function markButton(view, style, content, place, cell, sentences) {
  const explain = () => {
    view.source.showFinding(cell);
    const paragraphs = present(sentences()).map((sentence) => element("p", {}, sentence));
    return [
      element("h4", {}, `${place}: ${cell.isBlank ? "blank" : cell.value}`),
      paragraphs,
      view.source.quote(cell),
      cell.page && view.source.text.includes("\f") && element("p.page", {}, `Page ${cell.page}`),
    ];
  };
  const node = element(
    `button.cell.${style}`,
    { ariaExpanded: "false", onclick: () => view.detail.toggle(node, explain) },
    content,
  );
  return node;
}

// A verdict says more than a risk, but is not of a value that a user gave.
function findingButton(view, prediction, place, finding, truths = []) {
  const [style, sign, meaning] = (finding.origin !== "corrected" && VERDICTS[finding.verdict]) || [];
  const mark = style && !finding.isBlank ? { style, sign } : markOf(finding);
  return markButton(view, mark.style, markedValue(finding, mark), place, finding, () => [
    meaning,
    truths.map((truth) => `Gold has ${truth.value}. ${sampledText(prediction, truth.sampled)}`),
    originText(finding),
    supportText(finding, prediction) && `${supportText(finding, prediction)} ${rivalsText(finding)}`,
    finding.probability != null && `Probability ${percent(finding.probability)}.`,
    riskText(finding),
    finding.flags?.map((flag) => `Flagged: ${flag}.`) ?? [],
  ]);
}

function rivalsText(finding) {
  const rivals = rivalsOf(finding).map(([rival, share]) => `${rival} (${percent(share)})`);
  return rivals.length ? `Rivals: ${rivals.join(", ")}.` : "No rivals.";
}

function marksAt(view, prediction, line, side, column) {
  const place = placeText(line.name, column);
  const missed = cellsAt(line, side, column, "missed");
  const truths = missed.filter((cell) => cell.verdict === "wrong_value");
  const found = [...cellsAt(line, side, column), ...cellsAt(line, side, column, "blanks")].map((finding) =>
    findingButton(view, prediction, place, finding, finding.verdict === "wrong_value" ? truths : []),
  );
  // Gold's value is shown unless a wrong one stands in its place.
  const isAnswered = cellsAt(line, side, column).some((finding) => finding.verdict === "wrong_value");
  const lacking = missed
    .filter((cell) => !(isAnswered && cell.verdict === "wrong_value"))
    .map((cell) => {
      const [style, sign, meaning] = cell.verdict === "renamed_header" ? MOVED : MISSING;
      return markButton(view, style, `${sign}\u00a0${cell.value}`, place, cell, () => [
        meaning,
        sampledText(prediction, cell.sampled),
      ]);
    });
  return [found, lacking];
}
