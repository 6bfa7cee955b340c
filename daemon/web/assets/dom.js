// Builds elements. A string always becomes a text node, so nothing from a message is ever markup.

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") {
      for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    } else if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return put(element, children);
}

// Replaces the children. Those that are false, null or empty are left out.
export function put(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

// h("p.note", {title: "why"}, "text", child); the properties may be left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  return fill(element, properties, rest);
}

export function svg(tag, properties, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}
