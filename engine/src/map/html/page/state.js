// What is shown. It is kept in the address, so that Back works and a view can be linked to.

import { atlas, nodes, opened } from "wyx/data.js";

/**
 * @typedef {object} State
 * @property {number | "modules"} at The node that is open.
 * @property {number | undefined} focus
 * @property {number[]} picked The selected box, or the two ends of the selected edge.
 * @property {boolean} matrix
 * @property {boolean} allArrows
 */

/** With more modules, the page starts with the folders. */
const MAX_FIRST_MODULES = 40;

/** @returns {State} */
export function current() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const ids = (name) =>
    fields
      .getAll(name)
      .map(Number)
      .filter((id) => id in nodes);
  const [at] = ids("at");
  const modules = atlas.modules?.boxes.length ?? 0;
  const wantsModules =
    fields.get("at") === "modules" || (at === undefined && modules <= MAX_FIRST_MODULES);
  return {
    at: modules > 0 && wantsModules ? "modules" : opened(atlas.views[at] ? at : 0),
    focus: ids("focus")[0],
    picked: ids("pick"),
    matrix: fields.has("matrix"),
    allArrows: fields.has("all"),
  };
}

/**
 * Only a move to another view is a step in the history.
 * @param {Partial<State>} change
 */
export function go(change) {
  const before = current();
  const { at, focus, picked, matrix, allArrows } = { ...before, ...change };
  const fields = [
    `at=${at}`,
    focus !== undefined && `focus=${focus}`,
    matrix && "matrix",
    allArrows && "all",
  ];
  const hash = `#${[...fields, ...picked.map((id) => `pick=${id}`)].filter(Boolean).join("&")}`;
  if (at === before.at && focus === before.focus) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {number[]} picked */
export const pick = (...picked) => go({ picked });

/** @param {number} node */
export function open(node) {
  if (atlas.views[node]) go({ at: opened(node), focus: undefined, picked: [] });
}

/** @param {number} node */
export const focusOn = (node) => go({ focus: node, picked: [node], matrix: false });

/**
 * Shows the node among those beside it.
 * @param {number} node
 */
export function reveal(node) {
  const staysAmongModules = current().at === "modules" && nodes[node].module === node;
  let box = node;
  // A folder that holds one thing only is passed over, so it has no view to show that in.
  while (!staysAmongModules && box > 0 && opened(nodes[box].parent) !== nodes[box].parent)
    box = nodes[box].parent;
  go({ at: staysAmongModules ? "modules" : nodes[box].parent, focus: undefined, picked: [box] });
}

/** Leaves the focus, or else the open folder. */
export function up() {
  const { at, focus } = current();
  if (focus !== undefined) reveal(focus);
  else if (at !== "modules" && at !== opened(0)) reveal(at);
}
