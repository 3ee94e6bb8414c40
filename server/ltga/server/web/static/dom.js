// Making and updating elements. Text only ever becomes a text node or an attribute, never markup.

const PROPERTIES = ["onclick", "onchange", "oninput", "onsubmit", "checked"];

/** An element from "tag.class.class". Attributes and children that are null or false are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (PROPERTIES.includes(name)) element[name] = value;
    else setAttribute(element, name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodesOf(children));
  return element;
}

/** Gives `parent` these children, changing only what differs, so that focus and selection stay. */
export function fill(parent, ...children) {
  const fresh = nodesOf(children);
  const unused = Map.groupBy(parent.childNodes, kindOf);
  const kept = fresh.map((node) => unused.get(kindOf(node))?.shift());
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  fresh.forEach((node, place) => {
    const old = kept[place];
    if (old) copy(node, old);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? node, next);
  });
}

function nodesOf(children) {
  const given = children.flat(Infinity).filter((child) => child != null && child !== false);
  return given.map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

function kindOf(node) {
  return `${node.nodeName} ${node.dataset?.key ?? ""}`;
}

function copy(fresh, old) {
  if (fresh.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  }
  for (const name of PROPERTIES) if (name in old) old[name] = fresh[name];
  fill(old, ...fresh.childNodes);
}

function setAttribute(element, name, value) {
  // The content security policy forbids the attribute `style`, but not the property.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}
