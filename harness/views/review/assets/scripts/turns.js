// Does what was asked for in its order, each thing when the one before has finished. So a key that comes early
// acts on the cell that it would have met had it come late. No DOM here.

class Turns {
  // `failed` gets the error, and the texts that were typed for the turns which it called off.
  constructor(changed, failed) {
    Object.assign(this, { changed, failed, waiting: [], isBusy: false });
  }

  take(action, typed) {
    this.waiting.push({ action, typed });
    if (!this.isBusy) this.work();
  }

  async work() {
    this.isBusy = true;
    this.changed();
    while (this.waiting.length) {
      try {
        await this.waiting[0].action();
        this.waiting.shift();
      } catch (error) {
        // The later keys were meant for the cells after this one.
        const [own, ...later] = this.waiting.splice(0);
        this.failed(error, own.typed, later);
      }
    }
    this.isBusy = false;
    this.changed();
  }
}
