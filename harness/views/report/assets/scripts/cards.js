// An example's tables: for each, a card per run and one for gold, side by side.
// `view` has the `runs` shown, each with a `letter`, `name` and `prediction`. The first two are A and B.

const [SIDE_A, SIDE_B] = [1, 2];
const FIRST_ROWS = 200;
const WIDE = 880; // pixels

function sheetView(view, sheet) {
  const node = element("section.sheet");
  const sides = [...view.runs.map((_, at) => at + 1), ...(view.hasGold ? [GOLD] : [])];
  const draw = (lines) => {
    const cards = element(
      "div.cards",
      {},
      sides.map((side) => card(view, sheet, lines, side)),
    );
    const rest =
      lines.length < sheet.lines.length &&
      element(
        "button",
        { onclick: () => draw(sheet.lines) },
        `Show all ${counted(sheet.lines.length, "row")}`,
      );
    fill(
      node,
      element(
        "h3.headed",
        {},
        sheet.name,
        view.runs.length > 1 && element("span.quiet", {}, differences(sheet)),
      ),
      cards,
      rest,
    );
    keepInStep(cards);
  };
  draw(sheet.lines.slice(0, FIRST_ROWS));
  return node;
}

function differences({ lines, columns }) {
  const count = lines.flatMap((line) =>
    [...columns].filter((column) => differs(line, column, SIDE_A, SIDE_B)),
  ).length;
  return `A and B differ in ${count ? counted(count, "cell") : "no cell"}`;
}

function card(view, sheet, lines, side) {
  const run = view.runs[side - 1];
  const paired = view.runs.length > 1 && (side === SIDE_A || side === SIDE_B);
  const content = (line, column) =>
    run
      ? marksAt(view, run.prediction, line, side, column)
      : cellsAt(line, side, column).map(({ value }) => element("span.cell", {}, value));
  const cell = (line, column) =>
    element(paired && differs(line, column, SIDE_A, SIDE_B) ? "td.differs" : "td", {}, content(line, column));
  const heading = (scope, name, own) => element(own ? "th" : "th.absent", { scope }, name);
  const name = (line) => {
    const { named } = line.sides[side] ?? {};
    return named ? findingButton(view, run.prediction, "The row's name", named) : line.name;
  };
  const isUsed = (column) => sheet.lines.some((line) => cellsAt(line, side, column).length);
  const table = grid(sheet, lines, {
    rowHeading: (line) => heading("row", element("span.name", {}, name(line)), hasRow(line, side)),
    columnHeading: (column, scope) => heading(scope, column, isUsed(column)),
    cell,
  });
  const title = element(
    "h4.headed",
    {},
    element("span", {}, run ? [letterOf(run), run.name] : "Gold"),
    !sheet.has.has(side) && element("span.quiet", {}, "has no such table"),
  );
  return element("div.card", {}, title, element("div.scroll", {}, table));
}

const letterOf = (run) => run.letter && element("span.letter", {}, run.letter);

// Cards scroll sideways together and have columns of one width. Those that stand abreast have their rows level.
function keepInStep(cards) {
  const scrollers = [...cards.querySelectorAll(".scroll")];
  for (const scroller of scrollers) {
    scroller.onscroll = () => {
      if (scroller.scrollLeft === scroller.followedTo) return;
      for (const other of scrollers) {
        other.scrollLeft = scroller.scrollLeft;
        other.followedTo = other.scrollLeft;
      }
    };
  }
  let width;
  const observer = new ResizeObserver(() => {
    if (cards.clientWidth === width) return;
    width = cards.clientWidth;
    requestAnimationFrame(() => level(cards));
  });
  observer.observe(cards);
}

function level(cards) {
  const all = [...cards.children];
  const [columns, rows] = ["th[scope=col], td.corner", "h4, tr"];
  for (const part of cards.querySelectorAll(`${columns}, ${rows}`)) part.removeAttribute("style");
  equalise(all, columns, "width", "minWidth");
  const matrix = cards.querySelector(".matrix");
  if (matrix) {
    // A and B stay abreast on a wide screen even if they must then scroll.
    const most = cards.clientWidth < WIDE ? cards.clientWidth : 0.49 * cards.clientWidth;
    const frame = all[0].offsetWidth - matrix.parentNode.clientWidth;
    cards.style.setProperty("--least", `${Math.min(most, matrix.offsetWidth + frame + 1)}px`);
  }
  for (const abreast of groupBy(all, (card) => card.offsetTop).values())
    equalise(abreast, rows, "height", "height");
}

// Gives the cards' corresponding parts the size of the largest. All are measured before any is changed.
function equalise(cards, selector, dimension, property) {
  const parts = cards.map((card) => [...card.querySelectorAll(selector)]);
  const largest = parts[0].map((_, at) =>
    Math.max(...parts.map((own) => own[at].getBoundingClientRect()[dimension])),
  );
  for (const own of parts) own.forEach((part, at) => (part.style[property] = `${largest[at]}px`));
}
