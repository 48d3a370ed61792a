// The line of each edge. It leaves and enters a box square to the layers, at a place of its own, and
// passes the layers between where its route says.

/** @import { Edge, Point } from "wyx/data.js" */
/** @import { Scene } from "wyx/scene.js" */

/** The length of an arrow's head. */
export const HEAD = 8;

const MAX_PORT_GAP = 16;
const CORNER = 11;
const LANE = 14;

/** With more edges, lanes are shared, or they would lead far out. */
const MAX_OWN_LANES = 24;

/** @typedef {{path: string, tip: Point, angle: number}} Curve */
/** @typedef {{along: number, across: number, depth: number, breadth: number}} Place A centre and a size. */

/**
 * @param {Scene} scene
 * @param {Edge[]} edges Those that are drawn, and so share the sides of the boxes.
 * @returns {Curve[]}
 */
export function curves(scene, edges) {
  /** Swaps the axes where the layers run from left to right. @type {(a: number, b: number) => Point} */
  const turn = (a, b) => (scene.sideways ? [b, a] : [a, b]);
  /** @type {Map<number, Place>} */
  const places = new Map();
  for (const {
    node,
    at: [x, y, width, height],
  } of scene.items.values()) {
    const [[across, along], [breadth, depth]] = [
      turn(x + width / 2, y + height / 2),
      turn(width, height),
    ];
    places.set(node, { along, across, depth, breadth });
  }
  const layers = [...places.values()];
  /** @param {number} along */
  const halfLayer = (along) =>
    Math.max(0, ...layers.map((it) => (Math.abs(it.along - along) < 2 ? it.depth / 2 : 0)));

  /** @type {Place[]} */
  const lanes = [];
  /**
   * For an edge without a route: the nearest straight way past the boxes in the layers between.
   * @type {(from: Place, to: Place) => Point[]}
   */
  const lane = (from, to) => {
    const [along, depth] = [(from.along + to.along) / 2, Math.abs(to.along - from.along)];
    const passed = layers.filter((it) => Math.abs(it.along - along) < depth / 2 - 2);
    if (passed.length === 0) return [];
    const beside = lanes.filter((it) => Math.abs(it.along - along) < (it.depth + depth) / 2 - 2);
    const obstacles = [...passed, ...beside];
    const sides = obstacles.flatMap((it) =>
      [-1, 1].map((side) => it.across + side * (it.breadth / 2 + LANE)),
    );
    const isFree = (/** @type {number} */ across) =>
      obstacles.every((it) => Math.abs(across - it.across) > it.breadth / 2 + LANE / 2);
    const detour = (/** @type {number} */ across) =>
      Math.abs(across - from.across) + Math.abs(across - to.across);
    const across =
      [to.across, from.across, ...sides].sort((a, b) => detour(a) - detour(b)).find(isFree) ?? 0;
    if (edges.length <= MAX_OWN_LANES) lanes.push({ along, across, depth, breadth: 0 });
    const stops = [...new Set(passed.map((it) => Math.floor(it.along)))];
    return stops.sort((a, b) => (a - b) * (to.along - from.along)).map((stop) => [across, stop]);
  };

  const ways = edges.map((edge) => {
    const [from, to] = [edge.from, edge.to].map((node) => /** @type {Place} */ (places.get(node)));
    // Every other point of a route lies in a layer.
    const inLayers = edge.route?.slice(1, -1).filter((_, index) => index % 2 === 1);
    const stops = inLayers?.map(([x, y]) => turn(x, y)) ?? lane(from, to);
    const direction = Math.abs(to.along - from.along) < 2 ? 0 : Math.sign(to.along - from.along);
    const start = { place: from, side: direction || 1, across: stops[0]?.[0] ?? to.across };
    const end = { place: to, side: -direction || 1, across: stops.at(-1)?.[0] ?? from.across };
    return { start, end, stops };
  });

  // The ports of one side are in the order of where their lines lead, so that those do not cross.
  const ports = ways.flatMap(({ start, end }) => [start, end]).sort((a, b) => a.across - b.across);
  for (const place of layers) {
    for (const side of [-1, 1]) {
      const own = ports.filter((port) => port.place === place && port.side === side);
      const gap = Math.min(
        (place.breadth - 2 * CORNER) / Math.max(own.length - 1, 1),
        MAX_PORT_GAP,
      );
      own.forEach(
        (port, index) => (port.across = place.across + (index - (own.length - 1) / 2) * gap),
      );
    }
  }

  return ways.map(({ start, end, stops }) => {
    /** @type {(port: typeof start, distance: number) => Point} */
    const out = ({ place, side, across }, distance) => [across, place.along + side * distance];
    const [first, tip] = [start, end].map((port) => out(port, port.place.depth / 2));
    /** The straight parts, which bends join. @type {[Point, Point][]} */
    const straights = [[first, out(start, halfLayer(start.place.along))]];
    for (const [across, along] of stops) {
      const half = start.side * halfLayer(along);
      straights.push([
        [across, along - half],
        [across, along + half],
      ]);
    }
    // The line ends inside its head, or it would blunt the tip.
    straights.push([
      out(end, halfLayer(end.place.along) + HEAD),
      out(end, end.place.depth / 2 + HEAD - 1),
    ]);
    const parts = straights.map(([[x, y], last], index) => {
      if (index === 0) return `M${turn(x, y)}L${turn(...last)}`;
      const [x0, y0] = straights[index - 1][1];
      const middle = start.side === end.side ? y + 36 : (y0 + y) / 2;
      return `C${turn(x0, middle)} ${turn(x, middle)} ${turn(x, y)}L${turn(...last)}`;
    });
    const [dx, dy] = turn(0, -end.side);
    return { path: parts.join(""), tip: turn(...tip), angle: (Math.atan2(dy, dx) * 180) / Math.PI };
  });
}
