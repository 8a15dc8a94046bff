// Builds and updates elements. Strings only ever become text nodes, never markup.

export const $ = (selector) => document.querySelector(selector);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) element.setAttribute(name, value);
  element.append(...children.filter((child) => child));
  return element;
}

// patch gives parent these children, touching only what differs, so that focus,
// a selection and a click in progress survive each second's update.
export function patch(parent, children) {
  children = children.filter((child) => child).map((child) => (child instanceof Node ? child : new Text(child)));
  children.forEach((next, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(next);
    } else if (old.nodeName !== next.nodeName) {
      old.replaceWith(next);
    } else if (old instanceof Text) {
      if (old.data !== next.data) old.data = next.data;
    } else {
      for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      patch(old, [...next.childNodes]);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

// table shows a row for each item. A column is its heading and a function that makes its cell.
export function table(element, columns, items, rowAttributes = () => ({})) {
  element.hidden = items.length === 0;
  const row = (item) => html("tr", rowAttributes(item), ...columns.map(([, cell]) => html("td", {}, cell(item))));
  patch(element, [
    html("thead", {}, html("tr", {}, ...columns.map(([heading]) => html("th", { scope: "col" }, heading)))),
    html("tbody", {}, ...items.map(row)),
  ]);
}
