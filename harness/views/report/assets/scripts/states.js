// A document's state, as harness/corrections/state.py names it. Each has a sign, so that colour is never alone.

const STATES = {
  ok: ["✓", "good", "Nothing in it needs checking"],
  doubtful: ["?", "doubt", "It has values of high risk"],
  disputed: ["!", "dispute", "It has blanks on which the samples disagree"],
  unsure: ["≈", "dispute", "Something may be wrong with it as a whole"],
  "not stated": ["–", "", "The model found nothing in it"],
  incomplete: ["…", "bad", "Some of its samples are still to buy"],
  failed: ["✗", "bad", "It got no usable answer"],
  conflict: ["⇄", "bad", "A correction has no sure place in it"],
  checked: ["☑", "own", "A user vouches for all of it"],
};
const WORST_FIRST = [
  ...["failed", "incomplete", "conflict", "unsure", "not stated"],
  ...["disputed", "doubtful", "ok", "checked"],
];
const ALWAYS_COUNTED = ["ok", "disputed", "failed"];

const signOf = (sign) => element("span", { ariaHidden: "true" }, `${sign}\u00a0`);

function stateBadge(state) {
  const [sign, tone, title] = STATES[state];
  return element(`span.state.${tone}`, { title }, signOf(sign), state);
}

const failuresText = (failures) =>
  Object.entries(failures)
    .map(([failure, count]) => `${counted(count, "sample")} ${failure.replace("_", " ")}`)
    .join("; ");

// How many documents are in each state. A count is a filter, which a second click lifts.
class StateCounts {
  constructor(choose) {
    this.total = element("b");
    this.buttons = Object.entries(STATES).map(([name, [, tone, title]]) => {
      const onclick = () => choose(name === this.chosen ? null : name);
      return element(`button.state.${tone}`, { name, title, onclick });
    });
    this.node = element(
      "div.states",
      { role: "group", ariaLabel: "Documents by state" },
      this.total,
      this.buttons,
    );
  }

  show(counts, chosen) {
    this.node.hidden = !counts;
    if (!counts) return;
    this.chosen = chosen;
    const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
    fill(this.total, counted(total, "document"));
    for (const own of this.buttons) {
      const { name } = own;
      own.hidden = !counts[name] && name !== chosen && !ALWAYS_COUNTED.includes(name);
      own.classList.toggle("none", !counts[name]);
      own.ariaPressed = String(name === chosen);
      fill(own, signOf(STATES[name][0]), element("b", {}, figure(counts[name] ?? 0)), ` ${name}`);
    }
  }
}
