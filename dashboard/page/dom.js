// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

import { query } from "./api.js";
import { count } from "./format.js";

const SVG = ["svg", "polyline", "polygon", "line"];

/** @param {string} tag @param {Record<string, string | number | boolean | null | undefined>} attributes @param {...Child} children */
export function el(tag, attributes = {}, ...children) {
  const element = SVG.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children.flatMap((child) => child || []));
  return element;
}

/**
 * Makes `parent` hold `children`, changing only what differs, so that focus, selection and open details stay.
 * @param {Element} parent @param {...Child} children
 */
export function show(parent, ...children) {
  const wanted = [...el("div", {}, ...children).childNodes];
  const held = [...parent.childNodes];
  wanted.forEach((node, at) => {
    const old = held[at];
    if (!old) parent.append(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName) {
      for (const name of old.getAttributeNames()) if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      show(old, ...node.childNodes);
    } else old.replaceWith(node);
  });
  held.slice(wanted.length).forEach((node) => node.remove());
}

/** @param {string} title @param {...Child} children */
export const card = (title, ...children) => el("section", { class: "card" }, title && el("h2", {}, title), ...children);

/** @param {string} title @param {...Child} more */
export const heading = (title, ...more) => el("div", { class: "title" }, el("h1", {}, title), ...more);

/** @param {string} text */
export const quiet = (text) => el("p", { class: "quiet" }, text);

/** @param {Child} value @param {Child} note */
export const noted = (value, note) => el("span", {}, value, note && el("small", {}, note));

/** A count that should be 0. @param {number} value */
export const loss = (value) => el("span", { class: value > 0 && "warning" }, count(value));

/** @param {string} text @param {string} page @param {Record<string, string | number>} values */
export const link = (text, page, values) => el("a", { href: `#${page}?${query(values)}` }, text);

/** @param {Record<string, Child>} values */
export const facts = (values) => el("dl", {}, ...Object.entries(values).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));

/** @param {string} label @param {Record<string, string | number | boolean | null>} attributes */
export const field = (label, attributes) => el("label", {}, label, el("input", { autocomplete: "off", ...attributes }));

/**
 * A column's name starts with # if it holds numbers, and with + if it holds sentences.
 * @template Row
 * @param {Row[]} rows @param {string} none What to say if there are no rows. @param {Record<string, (row: Row) => Child>} columns
 */
export function table(rows, none, columns) {
  if (rows.length === 0) return quiet(none);
  const all = Object.entries(columns).map(([name, cell]) => ({ label: name.replace(/^[#+]/, ""), kind: { "#": "number", "+": "wide" }[name[0]], cell }));
  const head = el("thead", {}, el("tr", {}, ...all.map(({ label, kind }) => el("th", { scope: "col", class: kind }, label))));
  const body = rows.map((row) => el("tr", {}, ...all.map(({ label, kind, cell }) => el("td", { class: kind, "data-label": label }, cell(row)))));
  return el("div", { class: "scroll" }, el("table", {}, head, el("tbody", {}, ...body)));
}

/** A button that makes a request. @param {string} text @param {{ path: string, method: string, done: string, confirm?: string }} request */
export const action = (text, { path, method, done, confirm }) =>
  el("button", { type: "button", class: confirm && "danger", "data-path": path, "data-method": method, "data-done": done, "data-confirm": confirm }, text);

/** @param {(values: Record<string, string>) => unknown} submit @param {...Child} children */
export function form(submit, ...children) {
  const element = /** @type {HTMLFormElement} */ (el("form", { class: "fields" }, ...children));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)])));
  });
  return element;
}

/** A form whose values go into the page's address. @param {string} page @param {...Child} fields */
export const filter = (page, ...fields) => form((values) => (location.hash = `${page}?${query(values)}`), ...fields, el("button", {}, "Filter"));

/** @param {Element} list @param {string[][]} options Each is a value, and perhaps a label. */
export const suggest = (list, options) => show(list, ...options.map(([value, label]) => el("option", { value, label })));

let toastTimer = 0;

/** Tells how a request went. @param {Promise<unknown>} request @param {string} done */
export async function tell(request, done) {
  const toast = /** @type {HTMLElement} */ (document.querySelector("#toast"));
  toast.textContent = await request.then(() => done, (error) => `Failed: ${error.message}`);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 8000);
}
