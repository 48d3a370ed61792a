// A scene as boxes and arrows.

import { HEAD, curves } from "wyx/curves.js";
import { atlas, modulesAmong, nodes, weigh } from "wyx/data.js";
import { badges, byId, count, digits, html, svg } from "wyx/dom.js";
import { describe } from "wyx/scene.js";
import { open, pick } from "wyx/state.js";

/** @import { Curve } from "wyx/curves.js" */
/** @import { Edge } from "wyx/data.js" */
/** @import { Item, Scene } from "wyx/scene.js" */
/** @import { State } from "wyx/state.js" */

const MARGIN = 36;

/** A first view is not shrunk further, since its text could not be read. */
const MIN_FIRST_SCALE = 0.62;
const MAX_FIT_SCALE = 1.25;

/**
 * @param {Scene} scene
 * @param {State} state
 */
export function drawGraph(scene, state) {
  const items = [...scene.items.values()];
  const corners = items.flatMap(({ at: [x, y, width, height] }) => [
    [x, y],
    [x + width, y + height],
  ]);
  const points = [...corners, ...scene.edges.flatMap((edge) => edge.route ?? [])];
  const [[left, width], [top, height]] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [values[0] - MARGIN, values[values.length - 1] - values[0] + 2 * MARGIN];
  });

  /** @type {number[]} */
  let picked = [];
  const lines = svg("svg", {
    width,
    height,
    viewBox: `${left} ${top} ${width} ${height}`,
    "aria-hidden": "true",
  });
  /**
   * Those with a mark come last, and so lie on top.
   * @param {Edge[]} edges
   */
  const draw = (edges) => {
    const all = curves(scene, edges);
    const drawn = edges.map((edge, index) => ({ edge, arrow: drawArrow(scene, edge, all[index]) }));
    const isMarked = (/** @type {Edge} */ edge) => Number(weigh(edge).mark !== "plain");
    lines.append(
      ...drawn.toSorted((a, b) => isMarked(a.edge) - isMarked(b.edge)).map((it) => it.arrow),
    );
    return drawn;
  };
  const standing = scene.edges.filter(
    (edge) => edge.route || state.allArrows || state.focus !== undefined,
  );
  const arrows = draw(standing);
  let passing = draw([]);
  const boxes = items.map((item) => drawBox(item, left, top));
  const inCycle = new Set(scene.cycles.flatMap((cycle) => cycle.members));
  items.forEach((item, index) => boxes[index].classList.toggle("in-cycle", inCycle.has(item.node)));

  /**
   * Brings out a box with all its arrows, or one arrow.
   * @param {number[]} ends
   */
  function light([one, other]) {
    const isLit = (/** @type {Edge} */ { from, to }) =>
      other === undefined ? from === one || to === one : from === one && to === other;
    const lit = scene.edges.filter(isLit);
    const near = new Set([one, ...lit.flatMap((edge) => [edge.from, edge.to])]);
    // Ports are shared out anew among the lit arrows, so those are drawn anew.
    for (const { arrow } of passing) arrow.remove();
    passing = draw(lit);
    for (const { arrow } of passing) arrow.classList.add("lit");
    for (const { edge, arrow } of arrows) arrow.classList.toggle("replaced", isLit(edge));
    items.forEach((item, index) => boxes[index].classList.toggle("lit", near.has(item.node)));
    sheet.classList.toggle("dimmed", scene.items.has(one));
  }
  boxes.forEach((box, index) => {
    // A selection stays as it is, so that one can move the pointer to its arrows.
    const preview = () => picked.length === 0 && light([items[index].node]);
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, preview);
    for (const event of ["pointerleave", "blur"]) box.addEventListener(event, () => light(picked));
  });

  const sheet = html(
    "div",
    { class: "sheet", style: `width: ${width}px; height: ${height}px` },
    lines,
    ...boxes,
  );
  const stage = byId("stage");
  stage.replaceChildren(sheet);
  const fit = () =>
    Math.min(stage.offsetWidth / (width + 2), stage.offsetHeight / (height + 2), MAX_FIT_SCALE);
  let scale = Math.max(fit(), MIN_FIRST_SCALE);
  sheet.style.zoom = String(scale);
  // A graph that does not fit is shown from where it starts.
  boxes[
    items.findIndex((item) => scene.edges.some((edge) => edge.from === item.node))
  ]?.scrollIntoView({ block: "nearest", inline: "center" });

  return {
    /** @param {number[]} ends */
    select(ends) {
      light((picked = ends));
      items.forEach((item, index) =>
        boxes[index].setAttribute(
          "aria-pressed",
          String(ends.length === 1 && ends[0] === item.node),
        ),
      );
    },
    /** @param {number} [factor] Without it, the whole graph is fitted in. */
    zoom(factor) {
      const before = scale;
      scale = factor ? Math.min(Math.max(scale * factor, 0.1), 3) : fit();
      const [x, y] = [
        stage.scrollLeft + stage.clientWidth / 2,
        stage.scrollTop + stage.clientHeight / 2,
      ];
      sheet.style.zoom = String(scale);
      stage.scrollTo(
        (x * scale) / before - stage.clientWidth / 2,
        (y * scale) / before - stage.clientHeight / 2,
      );
    },
  };
}

/** @type {(item: Item, left: number, top: number) => HTMLElement} */
function drawBox(item, left, top) {
  const {
    node,
    label,
    files,
    at: [x, y, width, height],
  } = item;
  const { kind, path, spec } = nodes[node];
  const size = count(files, "file");
  const modules = modulesAmong([...item.members]);
  const remark = {
    folder: size,
    group: modules > 1 ? count(modules, "module") : size,
    file: "",
    loose: "in this folder",
  }[kind];
  return html(
    "button",
    {
      class: `box ${kind}${spec ? " specified" : ""}${atlas.views[node] ? " opens" : ""}`,
      style: `left: ${x - left}px; top: ${y - top}px; width: ${width}px; height: ${height}px`,
      title: `${kind === "group" ? label : path}\n${size}`,
      "data-node": node,
      click: () => pick(node),
      dblclick: () => open(node),
    },
    html("span", { class: "name" }, label),
    height > 40 && remark && html("span", { class: "remark" }, remark),
    badges(item),
  );
}

/** @type {(scene: Scene, edge: Edge, curve: Curve) => SVGElement} */
function drawArrow(scene, edge, { path, tip, angle }) {
  const { imports, mark } = weigh(edge);
  const width = Math.min(1.15 + Math.log10(imports) * 0.75, 3);
  const line = /** @type {SVGPathElement} */ (
    svg("path", { class: "line", d: path, "stroke-width": width })
  );
  const middle = line.getPointAtLength(line.getTotalLength() / 2);
  return svg(
    "g",
    {
      class: `arrow ${mark}${edge.cut ? " dashed" : ""}`,
      click: () => pick(edge.from, edge.to),
    },
    svg("title", {}, describe(scene, edge)),
    svg("path", { class: "reach", d: path }),
    line,
    svg("path", {
      class: "head",
      d: `M0 0l${-HEAD} 3.8v-7.6z`,
      transform: `translate(${tip}) rotate(${angle})`,
    }),
    svg("text", { x: middle.x, y: middle.y }, digits(imports)),
  );
}
