// An example's text, with a passage or a search's match marked.

const MOST_CHARACTERS = 50_000; // shown at once, since a browser takes seconds to lay out millions

const HIGH_SURROGATES = /[\ud800-\udbff]/g;

// A browser draws them as boxes.
const withoutPageBreaks = (text) => text.replaceAll("\f", "\n");

class Source {
  constructor(text, most = MOST_CHARACTERS) {
    Object.assign(this, { text, most, start: 0, shown: withoutPageBreaks(text) });
    this.node = element("p.source", { tabIndex: 0, role: "region", ariaLabel: "The document's text" });
    this.show();
  }

  // Offsets are in UTF-16 units, as JavaScript counts. Without a passage, the text stays where it is.
  show(passage, mention = passage) {
    this.marked = passage && { passage, mention };
    if (passage) this.start = this.text.length > this.most ? Math.max(0, passage[0] - this.most / 2) : 0;
    const mark = this.draw();
    if (mark) this.node.scrollTop = mark.offsetTop - this.node.clientHeight / 4;
  }

  draw() {
    const { shown: text, start, most } = this;
    const holds = this.marked && start <= this.marked.passage[0] && this.marked.passage[0] < start + most;
    const passage = holds && this.marked.passage;
    const end = Math.max(start + most, passage ? passage[1] : 0);
    const mark = passage && element("mark", {}, emphasised(text, this.marked));
    fill(
      this.node,
      start > 0 && button("Show the text before", () => this.turn(Math.max(0, start - most))),
      mark ? [text.slice(start, passage[0]), mark, text.slice(passage[1], end)] : text.slice(start, end),
      end < text.length && button("Show the text after", () => this.turn(end)),
    );
    return mark;
  }

  turn(start) {
    const isBack = start < this.start;
    this.start = start;
    this.draw();
    this.node.scrollTop = isBack ? this.node.scrollHeight : 0;
    this.node.focus({ preventScroll: true });
  }

  showMatch(pattern) {
    const match = pattern.exec(this.text);
    if (match) this.show([match.index, match.index + match[0].length]);
  }

  // Marks where a finding stands in the text.
  showFinding(finding) {
    const { passage, mention } = this.spansOf(finding);
    this.show(passage, mention);
  }

  // Where some words stand, as a finding would say it, if the text has them just once.
  find(words) {
    const whole = new RegExp(`(?<![\\p{L}\\p{N}])${patternOf(words).source}(?![\\p{L}\\p{N}])`, "giu");
    const [match, again] = [whole.exec(this.text), whole.exec(this.text)];
    if (!match || again) return null;
    const before = (end) => this.text.slice(0, end);
    const inCodePoints = (end) => end - (before(end).match(HIGH_SURROGATES)?.length ?? 0);
    const passage = [match.index, match.index + match[0].length].map(inCodePoints);
    return { passage, page: before(match.index).split("\f").length };
  }

  // A finding's passage on its own, if it has one.
  quote(finding) {
    return finding.passage && element("blockquote", {}, emphasised(this.shown, this.spansOf(finding), true));
  }

  // Python's offsets count code points, of which some take two units.
  spansOf({ passage, mention = passage }) {
    this.pairs ??= Array.from(this.text.matchAll(HIGH_SURROGATES), ({ index }, before) => index - before);
    const inUnits = (offset) => {
      const after = this.pairs.findIndex((position) => position >= offset);
      return offset + (after < 0 ? this.pairs.length : after);
    };
    return { passage: passage?.map(inUnits), mention: mention?.map(inUnits) };
  }
}

function emphasised(text, { passage, mention }, isTrimmed = false) {
  const [before, after] = [text.slice(passage[0], mention[0]), text.slice(mention[1], passage[1])];
  const value = element("b", {}, text.slice(...mention));
  return isTrimmed ? [before.trimStart(), value, after.trimEnd()] : [before, value, after];
}
