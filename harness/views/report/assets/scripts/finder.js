// Which examples a search and a filter leave, and in which order. No DOM here.

// `lead` is by how much A beats B on an example: NaN if either has no score.
// The `neutral` title is for a scorer that does not say which way is better.
const FILTERS = {
  all: { title: "All examples", keeps: () => true },
  a: { title: "A beats B", neutral: "A is above B", keeps: (lead) => lead > 0 },
  b: { title: "B beats A", neutral: "B is above A", keeps: (lead) => lead < 0 },
  tie: { title: "A ties with B", keeps: (lead) => lead === 0 },
};
// An example without a rank comes last.
const ORDERS = {
  gap: { title: "Largest gap first", rank: ({ lead }) => -Math.abs(lead) },
  worst: { title: "Worst first", neutral: "Lowest first", rank: ({ merit }) => merit },
  best: { title: "Best first", neutral: "Highest first", rank: ({ merit }) => -merit },
  given: { title: "As in the dataset", rank: () => 0 },
};

// The examples' positions. Those whose id is the query come first, then those whose id holds it.
async function findExamples(data, archive, { query, state, only, order, a, b }) {
  const { hasGold, headline, directions, states } = data;
  const sign = directions[headline] || 1;
  const merit = (run, index) => sign * archive.score(run, index);
  const [pattern, texts] = query ? [patternOf(query), await archive.texts()] : [];
  const closeness = (id, index) =>
    query ? [id === query, pattern.test(id), pattern.test(texts[index])].indexOf(true) : 0;
  const found = [];
  archive.ids.forEach((id, index) => {
    const lead = b == null ? NaN : merit(a, index) - merit(b, index);
    const isKept = FILTERS[only].keeps(lead) && (!state || states[index] === state);
    const match = isKept ? closeness(id, index) : -1;
    // Without gold, the state goes before the agreement, which a failed or empty document lacks.
    const standing = 1000 * WORST_FIRST.indexOf(states?.[index]) + (merit(a, index) || 0);
    const rank = ORDERS[order].rank({ lead, merit: hasGold ? merit(a, index) : standing });
    if (match >= 0) found.push({ index, match, rank: Number.isNaN(rank) ? Number.MAX_VALUE : rank });
  });
  return found
    .sort((one, other) => one.match - other.match || one.rank - other.rank)
    .map(({ index }) => index);
}
