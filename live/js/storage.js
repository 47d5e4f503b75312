// Keeps what a reader types, in their own browser, through a reload and across tabs.

/**
 * The text that this page keeps under `name`. `onChange` hears when another tab has changed it.
 * Released pages stored their code under these keys, so neither keys nor names may change.
 */
export function kept(name, onChange = () => {}) {
  const key = `${location.pathname} ${name}`;
  // Storage may be full or forbidden, and the page should work all the same.
  function get() {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
  }

  let last = get();

  /** Whether it could be kept. */
  function set(text) {
    if (text === last) return true; // writing back another tab's text could undo its next key
    try {
      localStorage.setItem(key, text);
      last = text;
      return true;
    } catch {
      return false;
    }
  }

  function catchUp() {
    const text = get();
    if (text === null || text === last) return;
    last = text;
    onChange(text);
  }

  // A tab that was asleep, or was left and come back to, has missed its storage events.
  for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, catchUp);
  return { get, set };
}
