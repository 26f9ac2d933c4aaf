// Local storage as JSON. Where it is blocked or full, values last as long as the page.
// Studies may share an origin, so whatever belongs to one goes under its attempt's key, which no other has.

const unstored = new Map();

export const inBrowser = {
  get(name) {
    if (unstored.has(name)) return unstored.get(name);
    try {
      return JSON.parse(localStorage.getItem(`soundalike:${name}`));
    } catch {
      return null;
    }
  },

  /** `null` removes the entry. */
  set(name, value) {
    try {
      if (value === null) localStorage.removeItem(`soundalike:${name}`);
      else localStorage.setItem(`soundalike:${name}`, JSON.stringify(value));
      unstored.delete(name);
    } catch {
      unstored.set(name, value);
    }
  },
};
