// Making elements. Text only ever goes in as text nodes and attribute values, never as HTML.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} number */
export const digits = (number) => number.toLocaleString("en");

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;

/**
 * The numbers of findings and baseline entries, where there are any.
 * @param {import("wyx/data.js").Tally} tally
 */
export function badges({ findings, baselined }) {
  /** @type {(kind: string, number: number, title: string) => Child} */
  const badge = (kind, number, title) =>
    number > 0 &&
    html(
      "span",
      { class: `badge ${kind}`, title, role: "img", "aria-label": title },
      digits(number),
    );
  return html(
    "span",
    { class: "badges" },
    badge("finding", findings, count(findings, "finding")),
    badge("baselined", baselined, `${digits(baselined)} in the baseline`),
  );
}

/**
 * The text, with a place to break the line after each `/`.
 * @param {string} text
 */
export const breakable = (text) =>
  html("span", {}, ...text.split(/(?<=\/)/).flatMap((part) => [part, html("wbr")]));
