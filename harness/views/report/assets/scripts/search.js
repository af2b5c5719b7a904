// A search box that keeps its words in the address, as `q`.

const TYPING_PAUSE_MS = 150;

class SearchBox {
  constructor(address, placeholder) {
    this.address = address;
    this.node = element("input", { type: "search", name: "q", autocomplete: "off", placeholder });
    this.node.oninput = () => {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.search(), TYPING_PAUSE_MS);
    };
    this.node.onchange = () => this.pause && this.search();
  }

  get query() {
    return (this.address.get("q") ?? "").trim();
  }

  // One search is one step of the history, however many keys it took.
  search() {
    this.pause = clearTimeout(this.pause);
    const replace = Boolean(this.address.get("q")) && this.address.get("id") == null;
    this.address.go({ q: this.node.value, id: null }, { replace });
  }

  show() {
    if (!this.pause && this.node.value.trim() !== this.query) this.node.value = this.query;
  }
}
