// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

import { query } from "./api.js";
import { count } from "./format.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const SVG_TAGS = ["svg", "polyline", "polygon", "line"];
const TOAST_MS = 8000;
/** The class of a table's column, by the mark that its name starts with. */
const COLUMN_CLASSES = new Map([
  ["#", "number"],
  ["+", "wide"],
]);

/**
 * Makes an element.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.includes(tag) ? document.createElementNS(SVG_NAMESPACE, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * Makes `parent` hold `children`, changing only what differs, so that focus, selection and open details stay.
 * @param {Element} parent
 * @param {...Child} children
 */
export function show(parent, ...children) {
  const wanted = [...el("div", {}, ...children).childNodes];
  const held = [...parent.childNodes];
  for (const [index, node] of wanted.entries()) {
    if (index < held.length) patch(held[index], node);
    else parent.append(node);
  }
  for (const surplus of held.slice(wanted.length)) surplus.remove();
}

/**
 * Makes a node that is on the page equal to a new one.
 * @param {ChildNode} held
 * @param {ChildNode} wanted
 */
function patch(held, wanted) {
  if (held.isEqualNode(wanted)) return;
  if (!(held instanceof Element && wanted instanceof Element && held.tagName === wanted.tagName)) {
    held.replaceWith(wanted);
    return;
  }
  for (const name of held.getAttributeNames()) {
    // The reader sets `open`, by opening a details element.
    if (name !== "open" && !wanted.hasAttribute(name)) held.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (held.getAttribute(name) !== value) held.setAttribute(name, value);
  }
  show(held, ...wanted.childNodes);
}

/**
 * @param {string} title With an empty title, the card has no heading.
 * @param {...Child} children
 */
export function card(title, ...children) {
  return el("section", { class: "card" }, title && el("h2", {}, title), ...children);
}

/**
 * A page's title, with some controls beside it.
 * @param {string} title
 * @param {...Child} controls
 */
export function heading(title, ...controls) {
  return el("div", { class: "title" }, el("h1", {}, title), ...controls);
}

/**
 * A paragraph in a fainter colour.
 * @param {string} text
 */
export function quiet(text) {
  return el("p", { class: "quiet" }, text);
}

/**
 * A value with a small note.
 * @param {Child} value
 * @param {Child} note
 */
export function noted(value, note) {
  return el("span", {}, value, note && el("small", {}, note));
}

/**
 * A count that should be 0, and stands out if it is not.
 * @param {number} value
 */
export function loss(value) {
  return el("span", { class: value > 0 && "warning" }, count(value));
}

/**
 * A link to one of the dashboard's pages.
 * @param {string} text
 * @param {string} page
 * @param {Record<string, string | number>} parameters
 */
export function link(text, page, parameters) {
  return el("a", { href: `#${page}?${query(parameters)}` }, text);
}

/**
 * A link that opens in a new tab.
 * @param {string} text
 * @param {string} href
 */
export function newTabLink(text, href) {
  return el("a", { href, target: "_blank" }, text);
}

/**
 * A list of named values.
 * @param {Record<string, Child>} values
 */
export function facts(values) {
  const items = Object.entries(values).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  return el("dl", {}, ...items);
}

/**
 * An input with its label.
 * @param {string} label
 * @param {Attributes} attributes
 */
export function field(label, attributes) {
  return el("label", {}, label, el("input", { autocomplete: "off", ...attributes }));
}

/**
 * A table. A column's name starts with # if it holds numbers, and with + if it holds sentences.
 * @template Row
 * @param {Row[]} rows
 * @param {string} emptyText What to say if there are no rows.
 * @param {Record<string, (row: Row) => Child>} cellsByColumn
 */
export function table(rows, emptyText, cellsByColumn) {
  if (rows.length === 0) return quiet(emptyText);
  const columns = Object.entries(cellsByColumn).map(([name, cell]) => {
    const className = COLUMN_CLASSES.get(name[0]);
    return { label: className ? name.slice(1) : name, className, cell };
  });
  const headings = columns.map(({ label, className }) => el("th", { scope: "col", class: className }, label));
  const bodyRows = rows.map((row) => {
    const cells = columns.map(({ label, className, cell }) => {
      return el("td", { class: className, "data-label": label }, cell(row));
    });
    return el("tr", {}, ...cells);
  });
  const head = el("thead", {}, el("tr", {}, ...headings));
  return el("div", { class: "scroll" }, el("table", {}, head, el("tbody", {}, ...bodyRows)));
}

/**
 * A button that makes a request. The request is in its attributes and not in a listener, since `show` may reuse the
 * element for another button. main.js listens for the click.
 * @param {string} text
 * @param {{ path: string, method: string, done: string, confirm?: string }} request
 */
export function action(text, { path, method, done, confirm }) {
  const request = { "data-path": path, "data-method": method, "data-done": done, "data-confirm": confirm };
  return el("button", { type: "button", class: confirm && "danger", ...request }, text);
}

/**
 * @param {(values: Record<string, string>) => unknown} onSubmit
 * @param {...Child} children
 */
export function form(onSubmit, ...children) {
  const element = /** @type {HTMLFormElement} */ (el("form", { class: "fields" }, ...children));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const entries = [...new FormData(element)].map(([name, value]) => [name, String(value)]);
    onSubmit(Object.fromEntries(entries));
  });
  return element;
}

/**
 * A form whose values go into the page's address.
 * @param {string} page
 * @param {...Child} fields
 */
export function filter(page, ...fields) {
  const navigate = (/** @type {Record<string, string>} */ values) => {
    location.hash = `${page}?${query(values)}`;
  };
  return form(navigate, ...fields, el("button", {}, "Filter"));
}

/**
 * Fills a datalist.
 * @param {Element} list
 * @param {{ value: string, label?: string }[]} options
 */
export function suggest(list, options) {
  show(list, ...options.map((option) => el("option", option)));
}

let toastTimer = 0;

/**
 * Shows for a while how a request went.
 * @param {Promise<unknown>} request
 * @param {string} doneText
 */
export async function toastOutcome(request, doneText) {
  const toast = /** @type {HTMLElement} */ (document.querySelector("#toast"));
  try {
    await request;
    toast.textContent = doneText;
  } catch (error) {
    toast.textContent = `Failed: ${/** @type {Error} */ (error).message}`;
  }
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}
