// A scene as a dependency matrix. Rows are in the order of the layers, so a cell below the diagonal
// is an import that leads back up.

import { nodes, weigh } from "wyx/data.js";
import { badges, byId, html } from "wyx/dom.js";
import { describe } from "wyx/scene.js";
import { open, pick } from "wyx/state.js";

/** @import { Item, Scene } from "wyx/scene.js" */

/** @param {Scene} scene */
export function drawMatrix(scene) {
  const items = [...scene.items.values()];
  const edges = new Map(scene.edges.map((edge) => [`${edge.from} ${edge.to}`, edge]));
  const most = Math.max(2, ...scene.edges.map((edge) => weigh(edge).imports));
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 0 });

  /** @type {(from: Item, to: Item) => HTMLElement} */
  const cell = (from, to) => {
    const edge = edges.get(`${from.node} ${to.node}`);
    if (!edge) return html("td", { class: from === to && "diagonal" });
    const { imports, mark } = weigh(edge);
    const title = describe(scene, edge);
    const attributes = {
      class: `cell ${mark}${edge.cut ? " dashed" : ""}`,
      style: `--weight: ${Math.round(14 + (46 * Math.log(imports)) / Math.log(most))}%`,
      title,
      "aria-label": title,
      "data-ends": `${from.node} ${to.node}`,
      tabindex: -1,
      click: () => pick(from.node, to.node),
    };
    return html("td", {}, html("button", attributes, short.format(imports)));
  };
  /** @param {Item} item */
  const row = (item) => {
    const { node, label } = item;
    const attributes = {
      title: nodes[node].path,
      "data-node": node,
      "data-ends": node,
      click: () => pick(node),
      dblclick: () => open(node),
    };
    const name = html("button", attributes, badges(item), html("span", { class: "name" }, label));
    return html("tr", {}, html("th", { scope: "row" }, name), ...items.map((to) => cell(item, to)));
  };
  const heads = items.map(({ label }) =>
    html("th", { scope: "col", title: label }, html("span", {}, label)),
  );
  const rows = items.map(row);
  const table = html(
    "table",
    { class: "matrix" },
    html("thead", {}, html("tr", {}, html("td"), ...heads)),
    html("tbody", {}, ...rows),
  );
  byId("stage").replaceChildren(table);
  byId("stage").scrollTo(0, 0);

  return {
    /** @param {number[]} ends */
    select(ends) {
      for (const button of table.querySelectorAll("button")) {
        button.setAttribute("aria-pressed", String(button.dataset.ends === ends.join(" ")));
      }
      items.forEach(({ node }, index) => {
        rows[index].classList.toggle("lit", node === ends[0]);
        const isLit = node === ends[ends.length - 1];
        heads[index].classList.toggle("lit", isLit);
        for (const each of rows) each.children[index + 1].classList.toggle("lit", isLit);
      });
    },
    zoom() {},
  };
}
