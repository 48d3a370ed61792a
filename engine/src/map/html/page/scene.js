// The boxes and edges that a state shows: a view that wyx laid out, or one node between its neighbours.

import { atlas, links, nodes, sum, tally, upwards, weigh } from "wyx/data.js";
import { count } from "wyx/dom.js";

/** @import { Box, Edge, Tally, View } from "wyx/data.js" */
/** @import { State } from "wyx/state.js" */

/**
 * @typedef {Box & Tally & {files: number, members: Set<number>}} Item A box, with all that it stands for.
 * @typedef {Omit<View, "boxes"> & {items: Map<number, Item>}} Scene
 */

const [WIDTH, HEIGHT, ROW, COLUMN] = [230, 50, 62, 380];

/**
 * @param {State} state
 * @returns {Scene}
 */
export function sceneOf({ at, focus }) {
  const byModule = at === "modules";
  if (focus !== undefined) return around(focus, byModule);
  const view = (byModule ? atlas.modules : atlas.views[at]) ?? {
    boxes: [],
    edges: [],
    cycles: [],
    sideways: false,
  };
  return filled(view, (node) => (byModule ? [nodes[node].module] : upwards(node)));
}

/**
 * @param {View} view
 * @param {(node: number) => (number | null)[]} holders The boxes that a node may count towards, nearest first.
 */
function filled({ boxes, ...rest }, holders) {
  /** @type {Map<number | null | undefined, number[]>} */
  const members = new Map(boxes.map((box) => [box.node, []]));
  nodes.forEach((_, node) => members.get(holders(node).find((it) => members.has(it)))?.push(node));
  const items = boxes.map((box) => {
    const ids = members.get(box.node) ?? [];
    const own = ids.map((id) => nodes[id]);
    return { ...box, ...tally(own), files: sum(own, "files"), members: new Set(ids) };
  });
  return { ...rest, items: new Map(items.map((item) => [item.node, item])) };
}

/**
 * Three columns: what imports `focus` anywhere in the project, itself, and what it imports.
 * @param {number} focus
 * @param {boolean} byModule
 */
function around(focus, byModule) {
  const above = new Set(upwards(focus));
  /**
   * Code in another module is shown as that, and other code as the largest folder apart from the focus.
   * @param {number} node
   */
  const boxOf = (node) => {
    const [way, { module }] = [upwards(node), nodes[node]];
    if (byModule && module !== null) return module;
    if (way.includes(focus)) return focus;
    if (module !== null && !above.has(module)) return module;
    return way.findLast((it) => !above.has(it) && nodes[it].kind !== "group") ?? node;
  };
  const boxes = nodes.map((_, node) => boxOf(node));

  const known = atlas.modules?.edges.filter((edge) => byModule && edge.cut > 0) ?? [];
  /** @type {Map<string, Edge>} */
  const byEnds = new Map();
  links.forEach((link, index) => {
    const [from, to] = [boxes[link.from], boxes[link.to]];
    if ((from === focus) === (to === focus)) return;
    const cut = known.find((it) => it.from === from && it.to === to)?.cut ?? 0;
    const edge = byEnds.get(`${from} ${to}`) ?? { from, to, links: [], cut };
    byEnds.set(`${from} ${to}`, edge);
    edge.links.push(index);
  });
  const edges = [...byEnds.values()].sort((a, b) => weigh(b).imports - weigh(a).imports);

  // One that goes both ways stands on the side of its heavier edge.
  const columns = /** @type {number[][]} */ ([[], [focus], []]);
  const placed = new Set();
  for (const { from, to } of edges) {
    const [other, column] = from === focus ? [to, 2] : [from, 0];
    if (!placed.has(other)) columns[column].push(other);
    placed.add(other);
  }
  const labels = new Map(atlas.modules?.boxes.map((box) => [box.node, box.label]));
  const view = columns.flatMap((column, index) =>
    column.map((node, row) => {
      const top = (row - Math.min(column.length, 11) / 2) * ROW;
      return /** @type {Box} */ ({
        node,
        label: labels.get(node) ?? nodes[node].name,
        at: [index * COLUMN, top, WIDTH, HEIGHT],
      });
    }),
  );
  return filled({ boxes: view, edges, cycles: [], sideways: true }, (node) => [boxes[node]]);
}

/**
 * The edges of a scene and the cuts of its cycles, which in a folder of groups join other nodes.
 * @type {(scene: Scene, ends: number[]) => Edge | undefined}
 */
export const edgeBetween = (scene, [from, to]) =>
  [...scene.edges, ...scene.cycles.flatMap((cycle) => cycle.cuts)].find(
    (it) => it.from === from && it.to === to,
  );

/** @type {(scene: Scene, node: number) => string} */
export const labelOf = (scene, node) => scene.items.get(node)?.label ?? nodes[node].name;

/** @type {(scene: Scene, edge: Edge) => string} */
export const nameOf = (scene, { from, to }) => `${labelOf(scene, from)} → ${labelOf(scene, to)}`;

/** @type {(scene: Scene, edge: Edge) => string} */
export const describe = (scene, edge) =>
  `${nameOf(scene, edge)}: ${count(weigh(edge).imports, "import")}`;
