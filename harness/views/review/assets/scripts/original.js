// The source beside the cell: its text or, for a PDF or scan, its page's picture, with the passage marked.

const CHARACTERS_DRAWN = 8000; // at each key

class Original {
  constructor() {
    Object.assign(this, { pictures: new Pictures(), wantsText: false });
    const tool = (name, text, act, ariaLabel = null) => {
      const onclick = () => {
        act();
        this.draw();
      };
      return button(text, onclick, { name, ariaLabel });
    };
    this.remark = element("span.quiet");
    this.count = element("span");
    this.earlier = tool("earlier", "‹", () => this.page--, "Previous page");
    this.later = tool("later", "›", () => this.page++, "Next page");
    this.zoom = tool("zoom", "Zoom", () => (this.isZoomed = !this.isZoomed));
    this.paging = element("span.paging", {}, this.earlier, this.count, this.later, this.zoom);
    this.toggle = tool("text", "", () => (this.wantsText = !this.wantsText));
    this.problem = element("p.notice", { hidden: true });
    this.frame = element("div.picture.scroll", {
      tabIndex: 0,
      role: "region",
      ariaLabel: "The page's picture",
    });
    this.body = element("div.body");
    const head = element("div.head", {}, element("h2", {}, "Source"), this.remark, this.paging, this.toggle);
    this.node = element("section.original", { ariaLabel: "The source" }, head, this.problem, this.body);
  }

  // Before `show`, so that the card can quote it.
  open({ id, example, pages }, query) {
    if (id === this.id && example.text === this.source.text) return;
    Object.assign(this, { id, pages, query, page: 1, hasFailed: false, finding: undefined });
    this.source = new Source(example.text, CHARACTERS_DRAWN);
    this.problem.hidden = true;
  }

  // `coming` is a promise of the next entry's id and page, whose picture is fetched meanwhile.
  show(cell, coming) {
    const finding = findingToShow(cell, this.source);
    fill(this.remark, finding?.remark);
    const key = JSON.stringify([finding?.passage, finding?.mention]);
    if (this.finding !== undefined && key === this.key) return;
    Object.assign(this, { key, finding, coming, page: finding?.page ?? this.page });
    this.draw();
    this.query = null;
  }

  draw() {
    const hasPicture = this.pages > 0 && !this.hasFailed;
    const showsPicture = hasPicture && !this.wantsText;
    Object.assign(this.toggle, { hidden: !hasPicture, textContent: showsPicture ? "Text" : "Picture" });
    this.paging.hidden = !showsPicture;
    this.turn = Symbol();
    if (showsPicture) return this.drawPicture(this.turn);
    this.pictures.keepOnly();
    this.drawText();
  }

  drawText() {
    if (this.body.firstChild !== this.source.node) fill(this.body, this.source.node);
    this.source.showFinding(this.finding ?? {});
    if (this.query) this.source.showMatch(patternOf(this.query));
  }

  async drawPicture(turn) {
    const { id, page, finding, pictures } = this;
    const marked = finding?.page === page && {
      id,
      page,
      passage: `${finding.passage}`,
      mention: finding.mention?.join(),
    };
    pictures.keepOnly({ id, page }, marked);
    this.showPaging();
    // Until the picture is there the text stands in, so that another page's is never beside this cell.
    if (this.pictured === JSON.stringify({ id, page }) && this.frame.isConnected) fill(this.boxes);
    else this.drawText();
    try {
      const { image, pages } = await pictures.picture({ id, page });
      if (turn !== this.turn) return;
      this.pages = pages || this.pages;
      this.showPaging();
      this.showImage(image, JSON.stringify({ id, page }));
    } catch (error) {
      if (turn === this.turn && error.name !== "AbortError") this.failed(error);
      return;
    }
    const boxes = marked && (await pictures.marks(marked).catch(() => null));
    if (turn !== this.turn) return;
    if (boxes) this.showBoxes(boxes);
    const next = await this.coming?.();
    if (next && turn === this.turn) pictures.picture(next);
  }

  showPaging() {
    fill(this.count, `Page ${this.page} of ${this.pages}`);
    this.earlier.disabled = this.page <= 1;
    this.later.disabled = this.page >= this.pages;
    this.zoom.ariaPressed = String(Boolean(this.isZoomed));
    this.frame.classList.toggle("zoomed", Boolean(this.isZoomed));
  }

  showImage(image, pictured) {
    if (this.pictured === pictured && this.frame.isConnected) return;
    Object.assign(this, { pictured, boxes: element("div") });
    fill(this.body, fill(this.frame, element("div.page", {}, image, this.boxes)));
  }

  showBoxes({ passage, mention }) {
    const box =
      (kind) =>
      ([left, top, right, bottom]) => {
        const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
        return element(`div.box.${kind}`, { style: { inset } });
      };
    const [lines, values] = [passage.map(box("passage")), mention.map(box("mention"))];
    fill(this.boxes, lines, values);
    const first = values[0] ?? lines[0];
    if (first) reveal(first, this.frame, this.frame.clientHeight / 4, this.frame.clientWidth / 4);
  }

  failed(error) {
    this.hasFailed = true;
    fill(this.problem, `No picture: ${error.message}`).hidden = error.isGone;
    this.draw();
  }
}

// What to mark for a cell. One that the text lacks has its row's passage, or a rival's, and says so in a `remark`.
function findingToShow(cell, source) {
  const own = cell?.byRisk.find(({ passage }) => passage);
  if (!cell || own) return own ?? null;
  const { cells, blanks } = cell.line.sides[OWN];
  const beside = !cell.sheet.oneRow && [...cells, ...blanks].find(({ passage }) => passage);
  const [rival] = offersFor(cell);
  const others = [
    ["its row", () => beside && { ...beside, mention: [beside.passage[0], beside.passage[0]] }],
    ["the rival", () => rival?.value && source.find(rival.value)],
    ["its row's name", () => !cell.sheet.oneRow && cell.line.name && source.find(cell.line.name)],
  ];
  for (const [what, look] of others) {
    const found = look();
    if (found) return { ...found, remark: `The mark is on ${what}` };
  }
  return null;
}
