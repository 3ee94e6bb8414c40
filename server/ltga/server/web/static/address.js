// What is shown is all in the address, so that any view can be linked to.

export function address() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { parts: path.split("/"), query: new URLSearchParams(query) };
}

export const parameter = (name) => address().query.get(name) ?? "";

/** What a control calls to keep its value in the address. */
export const setter = (name, changed) => (value) => {
  setParameters({ [name]: value === true ? 1 : value });
  changed();
};

/** Without a new entry in the browser's history. An empty value removes its parameter. */
export function setParameters(changes) {
  const { parts, query } = address();
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  history.replaceState(null, "", `#/${parts.join("/")}${query.size ? `?${query}` : ""}`);
}
