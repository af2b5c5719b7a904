// The examples and predictions that archive.py packed, unpacked when they are asked for.

const PACKS_KEPT = 16;

const documentRead = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

function unpack(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

const linesOf = async (pack) => (await unpack(pack.textContent).text()).trimEnd().split("\n");

class Archive {
  static async open(data, number) {
    const scores = new Float32Array(await unpack(data.perExample).arrayBuffer());
    await documentRead;
    return new Archive(data, number, scores);
  }

  constructor({ ids, perPack }, number, scores) {
    const packs = (kind) => [...document.getElementsByClassName(`${kind}-${number}`)];
    this.packs = { examples: packs("examples"), predictions: packs("predictions") };
    this.perPack = perPack;
    this.total = ids.length;
    this.ids = ids.slice(0, this.packs.predictions.length * perPack);
    this.scores = scores;
    this.recent = new Recent(PACKS_KEPT);
  }

  // The headline score; NaN where there is none.
  score(run, index) {
    return this.scores[run * this.total + index];
  }

  async example(index) {
    return JSON.parse((await this.lines("examples", index))[index % this.perPack]);
  }

  async prediction(run, index) {
    const lines = await this.lines("predictions", index);
    return JSON.parse(lines[JSON.parse(lines[0])[index % this.perPack][run]]);
  }

  // Every example's text, for searching. The first call unpacks them.
  texts() {
    const read = async () => {
      const texts = [];
      for (const pack of this.packs.examples)
        texts.push(...(await linesOf(pack)).map((line) => JSON.parse(line).text));
      return texts;
    };
    return (this.allTexts ??= read());
  }

  lines(kind, index) {
    const pack = this.packs[kind][Math.floor(index / this.perPack)];
    return this.recent.get(pack, () => linesOf(pack));
  }
}
