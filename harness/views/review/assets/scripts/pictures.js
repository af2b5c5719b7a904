// Pictures of pages, and the boxes of passages on them. No DOM here.

const PICTURES_KEPT = 12;

class Pictures {
  constructor() {
    this.recent = new Recent(PICTURES_KEPT);
    this.loading = new Set();
  }

  // A browser has few connections, and an edit must not wait for one behind pages that nobody wants any more.
  keepOnly(...wanted) {
    const keys = wanted.map((own) => JSON.stringify(own));
    for (const load of this.loading) if (!keys.includes(load.key)) load.controller.abort();
  }

  // Gives the `image`, decoded, and how many `pages` the file has.
  picture(query) {
    return this.load("picture", query, async (response) => {
      const image = element("img", {
        src: URL.createObjectURL(await response.blob()),
        alt: `Page ${query.page}`,
      });
      await image.decode().finally(() => URL.revokeObjectURL(image.src));
      return { image, pages: Number(response.headers.get("X-Pages")) };
    });
  }

  marks(query) {
    return this.load("marks", query, (response) => response.json());
  }

  load(path, query, read) {
    const key = JSON.stringify(query);
    return this.recent.get(key, async () => {
      const load = { key, controller: new AbortController() };
      this.loading.add(load);
      try {
        return await read(await request(path, { query, signal: load.controller.signal }));
      } finally {
        this.loading.delete(load);
      }
    });
  }
}
