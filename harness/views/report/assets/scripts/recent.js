// The latest results of some loading, as promises. One that fails is tried anew when it is next wanted.

class Recent {
  constructor(most) {
    Object.assign(this, { most, kept: new Map() });
  }

  get(key, load) {
    const promise = this.kept.get(key) ?? load();
    this.put(key, promise);
    promise.catch(() => this.kept.get(key) === promise && this.kept.delete(key));
    return promise;
  }

  put(key, promise) {
    this.kept.delete(key);
    this.kept.set(key, promise);
    if (this.kept.size > this.most) this.kept.delete(this.kept.keys().next().value);
  }

  clear() {
    this.kept.clear();
  }
}
