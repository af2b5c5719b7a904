// Building blocks. Users' and models' text only ever enters the page as text nodes.

const present = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of present(children)) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

// `tag` may carry classes, as in "p.quiet". A style goes through the object model, which the page's policy allows.
function element(tag, { style = {}, ...properties } = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes.filter(Boolean));
  for (const [property, value] of Object.entries(style)) node.style.setProperty(property, value);
  return fill(node, children);
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

const section = (title, ...children) => element("section", {}, element("h2", {}, title), children);
const quiet = (...children) => element("p.quiet", {}, children);
const notice = (text) => element("p.notice", {}, text);
const button = (text, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, text);
const swatch = (colour) => element("span.swatch", { style: { background: colour } });
const field = (title, control) => element("label.field", {}, element("span", {}, title), control);

// `options` are pairs of a value and its text.
function menu(name, options, choose) {
  const items = options.map(([value, text]) => element("option", { value }, text));
  return element(
    "select",
    { name, autocomplete: "off", onchange: (event) => choose(event.target.value) },
    items,
  );
}

function plainTable(titles, lines) {
  const header = element(
    "tr",
    {},
    titles.map((title) => element("th", {}, title)),
  );
  return element("table", {}, element("thead", {}, header), element("tbody", {}, lines));
}

const figure = (count) => count.toLocaleString("en");
const briefScore = (score) => (Number.isNaN(score) ? "" : score.toFixed(1));
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const signed = (value) => (value >= 0 ? "+" : "") + value.toFixed(2);
const percent = (share) => `${Math.round(100 * share)}%`;

// Scrolls `scroller`, and nothing around it, as little as it takes to show `node` with some room about it.
function reveal(node, scroller, down, across = 0) {
  const [own, frame] = [node.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const shift = (before, after, room) => Math.min(before - room, Math.max(0, room - after));
  scroller.scrollTop += shift(own.top - frame.top, frame.bottom - own.bottom, down);
  scroller.scrollLeft += shift(own.left - frame.left, frame.right - own.right, across);
}

const patternOf = (query) =>
  new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "iu");

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
