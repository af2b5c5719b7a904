// The examples that were found: the few around the one shown, and buttons to step through them.

const LISTED = 5;
const EXCERPT = 240; // characters, more than a line can show

async function listing({ data, archive, address }, found, shown, { a, b, query }) {
  if (!found.length) return element("p.count", {}, "No example matches.");
  const place = found.indexOf(shown);
  const start = LISTED * Math.floor(Math.max(0, place) / LISTED);
  const step = (name, title, sign, to) => {
    const onclick = () => address.go({ id: archive.ids[found[to]] });
    return element("button", { name, title, ariaLabel: title, disabled: found[to] == null, onclick }, sign);
  };
  const count = counted(found.length, "example");
  const status =
    place < 0 ? `${count}; the one asked for is not among them` : `${figure(place + 1)} of ${count}`;
  const pager = element(
    "div.pager",
    {},
    step("earlier", `Previous ${LISTED}`, "«", start - LISTED),
    step("previous", "Previous example", "‹", place - 1),
    step("next", "Next example", "›", place + 1),
    step("later", `Next ${LISTED}`, "»", start + LISTED),
    element("span.count", { role: "status" }, status),
  );

  const line = async (index, row) => {
    const [id, { text }] = [archive.ids[index], await archive.example(index)];
    const link = element("a", { href: address.with({ id }), name: `row${row}` }, id);
    const scores = present([a, b]).map((run) => briefScore(archive.score(run, index)));
    const state = data.states ? [stateBadge(data.states[index])] : [];
    const words = excerpt(withoutPageBreaks(text), query);
    const cells = [link, ...state, ...scores, words].map((own) => element("td", {}, own));
    const onclick = (event) => {
      if (event.target !== link) link.click();
    };
    return element("tr", { ariaCurrent: String(index === shown), onclick }, cells);
  };
  const scoreTitles = b == null ? [data.hasGold ? "Score" : "Agreement"] : ["A", "B"];
  const lines = await Promise.all(found.slice(start, start + LISTED).map(line));
  return [pager, plainTable(present(["Id", data.states && "State", scoreTitles, "Text"]), lines)];
}

// The start of a text, or the part around what was searched for.
function excerpt(text, query) {
  const match = query && patternOf(query).exec(text);
  if (!match) return text.slice(0, EXCERPT);
  const [start, end] = [Math.max(0, match.index - 12), match.index + match[0].length];
  return [
    start > 0 && "…",
    text.slice(start, match.index),
    element("mark", {}, match[0]),
    text.slice(end, end + EXCERPT),
  ];
}
