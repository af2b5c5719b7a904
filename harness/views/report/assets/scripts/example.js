// One example: its text, how each run did on it, and their tables.

async function exampleView({ data, archive, address, detail }, index, { a, b, also }) {
  const shown = b == null ? [a] : [a, b, ...also.filter((at) => at !== a && at !== b)];
  const example = await archive.example(index);
  const stored = await Promise.all(shown.map((at) => archive.prediction(at, index)));
  const predictions = b == null ? stored : stored.map(withoutCorrections);
  const runs = shown.map((at, place) => ({
    ...data.runs[at],
    letter: b != null && "AB"[place],
    score: briefScore(archive.score(at, index)),
    prediction: predictions[place],
  }));
  const view = { runs, detail, source: new Source(example.text), hasGold: example.gold != null };
  const id = archive.ids[index];
  const content = [
    element(
      "h3.id",
      {},
      "Example ",
      element("a", { href: address.with({ id }), title: "This example's address" }, id),
      data.states && [" ", stateBadge(data.states[index])],
    ),
    view.source.node,
    element(
      "ul.outcomes",
      {},
      runs.map((run) => outcome(run, data.headline)),
    ),
    workOfUsers(runs[0]),
    markKey(view.hasGold, b != null),
    layOut(example.gold, predictions).map((sheet) => sheetView(view, sheet)),
    runs.map((run) => (run.prediction.gradings ?? []).map((grading) => gradingView(run, grading))),
  ];
  return { content, source: view.source };
}

// Runs are compared by their own answers.
const withoutCorrections = (prediction) => ({
  ...prediction,
  blanks: [],
  names: [],
  removed: [],
  conflicts: [],
  ...prediction.uncorrected,
  uncorrected: null,
});

// What a user did that no cell shows.
function workOfUsers(run) {
  const { conflicts = [], removed = [], uncorrected } = run.prediction;
  return [
    conflicts.map((conflict) => element("p.notice.conflict", {}, conflictText(conflict))),
    removed.length > 0 && quiet(removedText(removed)),
    uncorrected && run.score && quiet("The score is of the tables before any correction."),
  ];
}

function outcome(run, headline) {
  const { status, reason, failures, samples } = run.prediction;
  const drawn =
    run.draws &&
    `the score is a mean over ${run.draws} sub-pools, and the tables are those of the first ${counted(samples, "sample")}`;
  const state = present([status !== "ok" && status, reason, failuresText(failures), drawn]).join("; ");
  const score = run.score && [`: ${headline} `, element("b", {}, run.score)];
  return element("li", {}, letterOf(run), run.name, score, state && element("span.quiet", {}, state));
}
