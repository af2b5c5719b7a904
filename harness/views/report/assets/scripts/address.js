// What is shown lives in the address after "#" and nowhere else, so reload, Back and a shared link all agree.

class Address {
  constructor(changed) {
    this.changed = changed;
    addEventListener("popstate", changed);
  }

  get settings() {
    return new URLSearchParams(location.hash.slice(1));
  }

  get(name) {
    return this.settings.get(name);
  }

  // A setting, if it is one of the keys of `choices`.
  among(choices, name) {
    return Object.hasOwn(choices, this.get(name)) ? this.get(name) : null;
  }

  // This address with some settings changed. A list gives a setting several values; an empty one removes it.
  with(changes) {
    const settings = this.settings;
    for (const [name, value] of Object.entries(changes)) {
      settings.delete(name);
      for (const item of present([value])) settings.append(name, item);
    }
    return `#${settings}`;
  }

  go(changes, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", this.with(changes));
    this.changed();
  }
}
