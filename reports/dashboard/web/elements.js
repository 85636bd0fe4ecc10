// Builds elements, and brings a page up to date in place. What is shown may come from other
// machines, so it enters a page only as text nodes and attribute values.

const $ = (selector) => document.querySelector(selector);
const handlers = ["onclick", "oninput", "onsubmit"];
const isAbsent = (value) => value === null || value === undefined || value === false;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (handlers.includes(name)) node[name] = value;
    else if (!isAbsent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => !isAbsent(child) && child !== ""));
  return node;
}

const html = (name, attributes, ...children) =>
  filled(document.createElement(name), attributes, children);
const svg = (name, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

// Changes only what differs, so that focus, a selection and half-typed text are not lost. A button
// with another label is replaced, or a key press meant for one row could reach the next.
function patch(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName || shown.ariaLabel !== fresh.ariaLabel) {
    return shown.replaceWith(fresh);
  }
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  for (const name of handlers) shown[name] = fresh[name];
  const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
  after.forEach((child, i) => (before[i] ? patch(before[i], child) : shown.append(child)));
  for (const child of before.slice(after.length)) child.remove();
}

const link = (href, ...children) => html("a", { href }, children);
const code = (text) => html("code", {}, text);
const note = (text, kind = "quiet") => text && html("small", { class: kind }, text);
const aside = (...children) => html("p", { class: "quiet" }, children);
const badge = (text, kind = text) => html("span", { class: `badge ${kind}` }, text);
const field = (label, control) => html("label", {}, label, control);
const card = (title, ...children) =>
  html("section", { class: "card" }, title && html("h2", {}, title), children);

// `choices` holds pairs of a value and its label.
const select = (name, choices, chosen) =>
  html("select", { name }, choices.map(([value, label]) =>
    html("option", { value, selected: value === chosen }, label)));

// A column is [heading, cell, classes]. "number" aligns it. On a phone, "minor" hides it and "lead"
// gives it a line of its own.
function table(name, columns, rows, ifEmpty) {
  if (rows.length === 0) return aside(ifEmpty);
  const headings = columns.map(([text, , kind]) => html("th", { class: kind, scope: "col" }, text));
  const cells = (row) => columns.map(([, cell, kind]) => html("td", { class: kind }, cell(row)));
  return html("div", { class: "scroll" },
    html("table", { "aria-label": name },
      html("thead", {}, html("tr", {}, headings)),
      html("tbody", {}, rows.map((row) => html("tr", {}, cells(row))))));
}

// Holds its place in the page while it is empty, so that what follows is not patched anew.
const slot = (...children) => html("div", { class: "slot" }, children);
