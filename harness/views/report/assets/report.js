"use strict";
// Users' and models' text only ever enters the page as text nodes.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter((child) => child != null && child !== false));
  return node;
}

const signed = (value) => (value >= 0 ? "+" : "") + value.toFixed(2);
const percent = (share) => `${Math.round(100 * share)}%`;

function resultOf(run, key) {
  const [mean, low, high, change, changeLow, changeHigh, p, holm] = run.results[key] ?? [];
  return { mean, low, high, change, changeLow, changeHigh, p, holm };
}

function scoreColumn(key) {
  return {
    title: key,
    value: (run) => resultOf(run, key).mean,
    bold: (run) => run.best.includes(key),
    text(run) {
      const { mean, change, p } = resultOf(run, key);
      return mean.toFixed(2) + (p != null && p < 0.05 ? "†" : "") + (change == null ? "" : ` (${signed(change)})`);
    },
  };
}

function testColumns(key) {
  const column = (title, field, text) => ({
    title,
    value: (run) => resultOf(run, key)[field],
    text: (run) => text(resultOf(run, key)),
  });
  return [
    scoreColumn(key),
    column("95% interval", "low", (r) => `${r.low.toFixed(2)} to ${r.high.toFixed(2)}`),
    column("of the change", "changeLow", (r) => `${signed(r.changeLow)} to ${signed(r.changeHigh)}`),
    column("p", "p", (r) => r.p.toFixed(4)),
    column("p, Holm", "holm", (r) => r.holm.toFixed(4)),
  ];
}

function drawScores(table, data, columns, sorted = 1, descending = true) {
  const all = [{ title: "Run", value: (run) => data.runs.indexOf(run), text: (run) => run.name }, ...columns];
  const value = (run) => all[sorted].value(run) ?? (descending ? -1e9 : 1e9);
  const runs = [...data.runs].sort((a, b) => (value(a) - value(b)) * (descending ? -1 : 1));
  const heading = (column, index) =>
    element("th", {
      ariaSort: index === sorted ? (descending ? "descending" : "ascending") : null,
      onclick: () => drawScores(table, data, columns, index, index === sorted ? !descending : index > 0),
    }, column.title);
  const cell = (run, column) =>
    element("td", { className: column.bold?.(run) ? "best" : "" }, column.value(run) == null ? "" : column.text(run));
  table.replaceChildren(
    element("thead", {}, element("tr", {}, all.map(heading))),
    element("tbody", {}, runs.map((run) => element("tr", {}, all.map((column) => cell(run, column))))),
  );
}

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#555555"];
// Plotly reads a subset of HTML in labels.
const label = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");

function curveTraces(data, key, curves) {
  return curves.flatMap(([name, points, ceiling], index) => {
    const color = COLOURS[index % COLOURS.length];
    const x = points.map(([value]) => value);
    const results = points.map(([, run]) => resultOf(data.runs[run], key));
    const band = {
      x: [...x, ...[...x].reverse()],
      y: [...results.map((r) => r.high), ...results.map((r) => r.low).reverse()],
      fill: "toself", fillcolor: color + (curves.length > 3 ? "12" : "24"), mode: "none",
      hoverinfo: "skip", showlegend: false, legendgroup: index + 1,
    };
    const line = {
      x, y: results.map((r) => r.mean), mode: "lines+markers", legendgroup: index + 1,
      name: label(name) + (ceiling ? " (ceiling)" : ""), line: { color, dash: ceiling ? "dash" : "solid" },
    };
    return [band, line];
  });
}

function effortTraces(data, key) {
  return [...new Set(data.runs.map((run) => run.selector))].map((selector, index) => {
    const runs = data.runs.filter((run) => run.selector === selector);
    return {
      x: runs.map((run) => run.effort), y: runs.map((run) => resultOf(run, key).mean),
      text: runs.map((run) => label(run.name)), name: label(selector), mode: "markers",
      marker: { size: 9, color: COLOURS[index % COLOURS.length], symbol: runs.map((run) => (run.ceiling ? "diamond-open" : "circle")) },
    };
  });
}

function drawCharts(container, data, key) {
  const charts = Object.entries(data.curves).map(([axis, curves]) => ({
    axis: axis === "beta" ? "β" : axis,
    traces: curveTraces(data, key, curves),
    ticks: [...new Set(curves.flatMap(([, points]) => points.map(([x]) => x)))],
  }));
  charts.push({ axis: data.effort, traces: effortTraces(data, key) });
  if (!container.children.length) container.append(...charts.map(() => element("div")));
  const legend = Math.min(160, 20 * Math.max(...charts.map(({ traces }) => traces.filter((trace) => trace.name).length)));
  charts.forEach(({ axis, traces, ticks }, index) => {
    Plotly.react(container.children[index], traces, {
      title: { text: `Score against ${axis}`, x: 0, font: { size: 15 } },
      height: 360 + legend, margin: { l: 55, r: 10, t: 40, b: 60 + legend }, showlegend: true, dragmode: false,
      font: { family: "system-ui, sans-serif" },
      xaxis: { title: { text: axis, standoff: 4 }, type: ticks ? "log" : "linear", tickvals: ticks, rangemode: "tozero" },
      yaxis: { title: { text: label(key) } },
      legend: { orientation: "h", x: 0, y: -0.2, yanchor: "top", maxheight: legend + 10, font: { size: 11 }, tracegroupgap: 0 },
    }, { responsive: true, displayModeBar: false });
  });
}

const VERDICTS = {
  right: ["right", "✓", "Right"],
  wrong_value: ["wrong", "✗", "Wrong value"],
  renamed_header: ["extra", "+", "Gold has this value under another header"],
  invented_cell: ["extra", "+", "Not in gold"],
};

// A mark's row is a position or, for a cell that the table lacks, a name.
function grid(name, kind, rows, columns, marks) {
  const across = kind === "record" ? [""] : [...new Set([...columns, ...marks.map((mark) => mark[1])])];
  const names = [...rows];
  const firstWithName = new Map(rows.map((row, at) => [row, at]).reverse());
  const bySlot = new Map();
  for (const [row, column, node] of marks) {
    if (typeof row === "string" && !firstWithName.has(row)) firstWithName.set(row, names.push(row) - 1);
    const slot = JSON.stringify([typeof row === "string" ? firstWithName.get(row) : row, column]);
    bySlot.set(slot, [...(bySlot.get(slot) ?? []), node]);
  }
  const line = (row, at) =>
    element("tr", {}, element("th", {}, row), across.map((column) => element("td", {}, bySlot.get(JSON.stringify([at, column])) ?? [])));
  const header = kind === "matrix" && element("tr", {}, ["", ...across].map((column) => element("th", {}, column)));
  return element("div", { className: "scroll" }, element("table", {}, element("caption", {}, name), header, names.map(line)));
}

class ExampleBrowser {
  constructor(root, data) {
    Object.assign(this, { data, find: (selector) => root.querySelector(selector) });
    const { examples, runs, total } = data;
    const order = runs.length > 1 ? "where the runs differ most" : `with the lowest ${data.headline}`;
    this.find(".cap").textContent = examples.length < total
      ? `This page holds ${examples.length} of the ${total} examples: those ${order}. predictions.jsonl has all.`
      : `All ${total} examples, starting with those ${order}.`;
    this.menu = this.find(".example");
    this.menu.append(...examples.map((example, index) => element("option", {}, `${index + 1}. id ${example.id}`)));
    this.menu.onchange = () => this.draw();
    this.find(".previous").onclick = () => this.step(-1);
    this.find(".next").onclick = () => this.step(1);
    this.shown = new Set([data.baseline, ...this.bestOfEachSelector()].slice(0, 5));
    const toggle = (index) => (event) => {
      this.shown[event.target.checked ? "add" : "delete"](index);
      this.draw();
    };
    this.find(".picker div").append(...runs.map((run, index) =>
      element("label", {}, element("input", { type: "checkbox", checked: this.shown.has(index), onchange: toggle(index) }), ` ${run.name}`)));
    if (examples.length) this.draw();
  }

  bestOfEachSelector() {
    const { runs, headline, baseline } = this.data;
    const score = (index) => resultOf(runs[index], headline).mean ?? 0;
    const ranked = [...runs.keys()].filter((index) => index !== baseline).sort((a, b) => runs[a].ceiling - runs[b].ceiling || score(b) - score(a));
    if (runs.length <= 5) return ranked;
    const best = ranked.filter((index) => index === ranked.find((other) => runs[other].selector === runs[index].selector));
    return best.length > 1 ? best.filter((index) => runs[index].selector !== runs[baseline].selector) : best;
  }

  step(by) {
    this.menu.selectedIndex = (this.menu.selectedIndex + by + this.menu.length) % this.menu.length;
    this.draw();
  }

  draw() {
    const example = (this.example = this.data.examples[this.menu.selectedIndex]);
    this.showText();
    this.find(".detail").hidden = true;
    const card = (title, content) => element("div", { className: "card" }, element("h3", {}, title), content);
    const gold = example.gold.map((table) =>
      grid(table.name, table.kind, table.rows, table.columns, table.cells.map(([row, column, value]) => [row, column, element("span", { className: "cell" }, value)])));
    const runs = [...this.shown].map((index) => {
      const score = example.scores[index];
      return card(this.data.runs[index].name + (score == null ? "" : `: ${score}`), this.prediction(example.runs[index]));
    });
    this.find(".cards").replaceChildren(...(gold.length ? [card("Gold", gold)] : []), ...runs);
  }

  showText(passage, mention) {
    const box = this.find(".source");
    const characters = Array.from(this.example.text); // offsets count code points
    const part = (start, end) => characters.slice(start, end).join("");
    const tail = this.example.cut ? " [The rest of this long text is in examples.jsonl.]" : "";
    if (!passage) return box.replaceChildren(this.example.text + tail);
    const mark = element("mark", {}, part(passage[0], mention[0]), element("b", {}, part(...mention)), part(mention[1], passage[1]));
    box.replaceChildren(part(0, passage[0]), mark, part(passage[1]) + tail);
    box.scrollTop = mark.offsetTop - 30;
    return mark.textContent;
  }

  mark(style, content, sentences, passage, mention) {
    const explain = () => {
      const quoted = this.showText(passage, mention);
      const text = [...sentences, quoted && `“${quoted.trim()}”`].filter(Boolean).join(". ");
      Object.assign(this.find(".detail"), { hidden: false, textContent: text });
    };
    return element("span", { className: `cell ${style}`, tabIndex: 0, onclick: explain, onfocus: explain }, content);
  }

  prediction({ status, reason, failures, tables, missed }) {
    const missing = (gold) =>
      missed.filter((cell) => cell[0] === gold && cell[4].startsWith("missing")).map(([, row, column, value, , sampled]) =>
        [row, column, this.mark("missing", `− ${value}`, [`Missing: ${value}`, sampled ? "A sample had it" : "No sample had it"])]);
    const grids = tables.map(([name, kind, gold, rows, columns, cells]) => {
      const marks = cells.map(([r, c, value, support = 0, verdict, rivals = [], probability, passage, mention, flags = []]) => {
        const [row, column] = [rows[r], columns[c] ?? ""];
        const [style, sign, meaning] = VERDICTS[verdict] ?? (flags.length ? ["flagged", "?"] : ["", ""]);
        const truth = verdict === "wrong_value" && missed.find((cell) => cell[0] === gold && cell[1] === row && cell[2] === column);
        const sentences = [
          `${[row, column].filter(Boolean).join(", ")}: ${value}`, meaning,
          truth && `Gold has ${truth[3]}, which ${truth[5] ? "a" : "no"} sample had`,
          `Support ${percent(support)}`, probability != null && `Probability ${percent(probability)}`,
          rivals.length ? `Rivals: ${rivals.map(([rival, share]) => `${rival} (${percent(share)})`).join(", ")}` : "No rivals",
          ...flags,
        ];
        const content = [`${sign}\u00a0${value}`.trim(), element("small", {}, percent(support))];
        return [r, column, this.mark(style, content, sentences, passage, mention)];
      });
      return grid(name, kind, rows, columns, [...marks, ...missing(gold)]);
    });
    const lacking = this.example.gold.map((table, index) => {
      const at = this.example.goldAt[index];
      return !tables.some((found) => found[2] === at) && grid(`${table.name} (missing)`, table.kind, [], [], missing(at));
    });
    const trouble = Object.entries(failures).map(([failure, count]) => `${count} ${failure.replace("_", " ")}`);
    const state = [status !== "ok" && status, reason, ...trouble].filter(Boolean).join(", ");
    return [state && element("p", { className: "quiet" }, state), ...grids, ...lacking];
  }
}

JSON.parse(document.getElementById("data").textContent).forEach((data, index) => {
  const root = document.querySelectorAll("article")[index];
  const [metric, allScores] = [root.querySelector(".metric"), root.querySelector(".all-scores")];
  if (metric) {
    const draw = () => {
      drawScores(root.querySelector(".scores"), data, allScores.checked ? data.mainKeys.map(scoreColumn) : testColumns(metric.value));
      drawCharts(root.querySelector(".charts"), data, metric.value);
    };
    metric.onchange = allScores.onchange = draw;
    draw();
  }
  new ExampleBrowser(root.querySelector(".browser"), data);
});
