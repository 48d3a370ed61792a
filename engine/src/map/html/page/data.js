// What wyx put into the page. The Rust types of the same names say what each field means.

import { byId } from "wyx/dom.js";

/**
 * @typedef {{findings: number, baselined: number}} Tally
 * @typedef {Tally & {kind: "folder" | "file" | "loose" | "group", name: string, path: string,
 *   parent: number, module: number | null, files: number,
 *   spec?: {kind: string, path: string, purpose: string}}} Node
 * @typedef {Tally & {from: number, to: number, imports: number}} Link
 * @typedef {[number, number]} Point
 * @typedef {{node: number, label: string, at: [number, number, number, number]}} Box
 * @typedef {{from: number, to: number, links: number[], cut: number, route?: Point[]}} Edge
 * @typedef {{members: number[], cuts: Edge[], fewest: boolean}} Cycle
 * @typedef {{boxes: Box[], edges: Edge[], cycles: Cycle[], sideways: boolean}} View
 * @typedef {{node: number, link: number | null, rule: string, severity: string, baselined: boolean,
 *   message: string}} Finding
 * @typedef {Tally & {file: string, line: number, target: string, names: string[], type_only: boolean,
 *   cut: boolean}} Import
 * @typedef {{unjudged: number, nodes: Node[], links: Link[],
 *   views: (View | null)[], modules: View | null, findings: Finding[]}} Atlas
 */

/** @param {string} id */
function unpack(id) {
  const text = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
}

/** @type {Atlas} */
export const atlas = await unpack("atlas");
export const { nodes, links } = atlas;

/** @type {Promise<Import[][]> | undefined} */
let imports;

/** By link. They are the bulk of the page, so they are unpacked when first wanted. */
export const allImports = () => (imports ??= unpack("imports"));

/**
 * The node, and then each one above it.
 * @param {number} node
 */
export function upwards(node) {
  const way = [node];
  while (node > 0) way.push((node = nodes[node].parent));
  return way;
}

/**
 * The first node from this one down that holds more than one thing.
 * @param {number} node
 * @returns {number}
 */
export function opened(node) {
  const boxes = atlas.views[node]?.boxes ?? [];
  return boxes.length === 1 && atlas.views[boxes[0].node] ? opened(boxes[0].node) : node;
}

/**
 * @template {string} Field
 * @param {Record<Field, number>[]} items
 * @param {Field} field
 */
export const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

/** @param {Tally[]} items */
export const tally = (items) => ({
  findings: sum(items, "findings"),
  baselined: sum(items, "baselined"),
});

/**
 * The sums of an edge's links, and the gravest thing that is to be said of it.
 * @param {Edge} edge
 */
export function weigh(edge) {
  const own = edge.links.map((link) => links[link]);
  const { findings, baselined } = tally(own);
  const mark = findings ? "finding" : baselined ? "baselined" : edge.cut ? "cut" : "plain";
  return { imports: sum(own, "imports"), findings, baselined, mark };
}

/** @param {number[]} ids */
export const modulesAmong = (ids) => ids.filter((id) => nodes[id].module === id).length;
