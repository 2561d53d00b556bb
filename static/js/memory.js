// What the browser remembers between visits. Where storage is blocked or full, that is nothing.

/** @param {string} key @returns {Json} */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {Json} value @returns {boolean} whether it was kept */
export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
