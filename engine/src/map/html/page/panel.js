// The details: of the whole scene, of a box, or of an edge.

import {
  allImports,
  atlas,
  links,
  modulesAmong,
  nodes,
  sum,
  tally,
  upwards,
  weigh,
} from "wyx/data.js";
import { badges, breakable, byId, count, digits, html } from "wyx/dom.js";
import { edgeBetween, labelOf, nameOf } from "wyx/scene.js";
import { focusOn, open, pick } from "wyx/state.js";

/** @import { Cycle, Edge, Finding, Import, Tally } from "wyx/data.js" */
/** @import { Child } from "wyx/dom.js" */
/** @import { Item, Scene } from "wyx/scene.js" */
/** @import { State } from "wyx/state.js" */

const FIRST_ROWS = 6;
const MORE_ROWS = 200;
const MAX_NAMES = 6;
const MAX_PATH_CHARS = 40;

/** @type {(scene: Scene, state: State) => void} */
export function drawPanel(scene, state) {
  const edge = edgeBetween(scene, state.picked);
  const item = scene.items.get(state.picked[0] ?? state.focus);
  const parts = edge
    ? ofEdge(scene, edge)
    : item
      ? ofBox(scene, item, state)
      : ofScene(scene, state);
  byId("panel").replaceChildren(html("div", {}, ...parts));
  byId("panel").scrollTo(0, 0);
}

/** @type {(scene: Scene, state: State) => Child[]} */
function ofScene(scene, { at }) {
  const node = at === "modules" ? 0 : at;
  const inside = nodes.map((_, id) => upwards(id).includes(node));
  const own = nodes.filter((_, id) => inside[id]);
  const modules = modulesAmong(inside.flatMap((is, id) => (is ? [id] : [])));
  return [
    html("h1", {}, nodes[node].name),
    ...about(node, [modules > 1 ? count(modules, "module") : "", count(sum(own, "files"), "file")]),
    hint("Click a box or an arrow for its details. Double-click a folder to open it."),
    [...scene.items.keys()].some((it) => nodes[it].kind === "group") &&
      hint("There is too much here for one view, so it is in groups, from the top layer down."),
    ...ofFindings(tally(own), (finding) => inside[finding.node], scene),
    ...scene.cycles.map((cycle) => ofCycle(scene, cycle)),
    atlas.unjudged > 0 &&
      hint(
        `${digits(atlas.unjudged)} of the project's imports or files could not be followed. `,
        html("code", {}, "wyx-client check"),
        " lists them.",
      ),
  ];
}

/** @type {(scene: Scene, item: Item, state: State) => Child[]} */
function ofBox(scene, item, { focus }) {
  const { node, files, members } = item;
  /** @type {(title: string, own: "from" | "to", other: "from" | "to") => Child} */
  const side = (title, own, other) => {
    const edges = scene.edges.filter((edge) => edge[own] === node);
    edges.sort((a, b) => weigh(b).imports - weigh(a).imports);
    return section(
      title,
      edges.length,
      rows(edges, (edge) => edgeRow(edge, labelOf(scene, edge[other]), weigh(edge).imports), 12),
    );
  };
  const shown = new Set([...scene.items.values()].flatMap((it) => [...it.members]));
  const beyond = links.filter(
    ({ from, to }) =>
      (members.has(from) && !shown.has(to)) || (members.has(to) && !shown.has(from)),
  );
  const isShut = !atlas.views[node] && files > 1;
  return [
    html("h1", {}, item.label),
    ...about(node, [nodes[node].kind === "file" ? "" : count(files, "file")]),
    html(
      "div",
      { class: "actions" },
      Boolean(atlas.views[node]) && html("button", { click: () => open(node) }, "Open"),
      focus !== node && html("button", { click: () => focusOn(node) }, "Focus"),
    ),
    isShut &&
      hint(
        "Its files have no boxes: they are imported as one package, or the project is too large. A map of one folder has more room.",
      ),
    side("Imports", "from", "to"),
    side("Imported by", "to", "from"),
    beyond.length > 0 &&
      hint(
        `Focus also shows the ${count(sum(beyond, "imports"), "import")} from or to code outside this view.`,
      ),
    ...ofFindings(item, (finding) => members.has(finding.node), scene),
    ...scene.cycles
      .filter((cycle) => cycle.members.includes(node))
      .map((cycle) => ofCycle(scene, cycle)),
  ];
}

/** @type {(scene: Scene, edge: Edge) => Child[]} */
function ofEdge(scene, edge) {
  const [weight, own] = [weigh(edge), new Set(edge.links)];
  const list = html("div", { "aria-busy": "true" });
  allImports().then((all) => {
    const imports = edge.links.flatMap((link) => all[link]);
    const rank = (/** @type {Import} */ it) =>
      it.findings ? 0 : it.baselined ? 1 : it.cut && edge.cut ? 2 : 3;
    imports.sort(
      (a, b) => rank(a) - rank(b) || a.file.localeCompare(b.file, "en") || a.line - b.line,
    );
    const rest = weight.imports - imports.length;
    const command = html("code", {}, "wyx-client why");
    list.append(rows(imports, (it) => importRow(it, edge), 30));
    if (rest > 0)
      list.append(hint(`The page has no room for ${digits(rest)} more. `, command, " lists them."));
    list.removeAttribute("aria-busy");
  });
  /** @param {number} node */
  const end = (node) =>
    html(
      "button",
      { class: "link", click: () => (scene.items.has(node) ? pick(node) : focusOn(node)) },
      labelOf(scene, node),
    );
  return [
    html("h1", {}, end(edge.from), html("span", { class: "faint" }, " → "), end(edge.to)),
    edge.cut > 0 &&
      html(
        "p",
        { class: "note cut" },
        `Removing ${count(edge.cut, "import")} here is part of the way to break a cycle.`,
      ),
    ...ofFindings(weight, (finding) => own.has(finding.link ?? -1)),
    section("Imports", weight.imports, list),
  ];
}

/** @type {(node: number, facts: string[]) => Child[]} */
function about(node, facts) {
  const { name, path, spec } = nodes[node];
  const place = spec?.path ?? path;
  return [
    html("p", { class: "path" }, place !== "" && place !== name && breakable(place)),
    spec?.purpose && html("p", {}, spec.purpose),
    html("p", { class: "faint" }, facts.filter(Boolean).join(" · ")),
  ];
}

/** @type {(scene: Scene, cycle: Cycle) => Child} */
function ofCycle(scene, { members, cuts, fewest }) {
  const names = members.slice(0, MAX_NAMES).map((node) => labelOf(scene, node));
  if (members.length > MAX_NAMES) names.push(`${members.length - MAX_NAMES} more`);
  const verdict = fewest
    ? "No fewer than these would part them"
    : "These are the fewest that wyx found to part them";
  const row = (/** @type {Edge} */ edge) => edgeRow(edge, nameOf(scene, edge), edge.cut);
  return section(
    "Imports that break a cycle",
    sum(cuts, "cut"),
    html(
      "p",
      {},
      `${new Intl.ListFormat("en-GB").format(names)} depend on each other. ${verdict}:`,
    ),
    rows(
      cuts.toSorted((a, b) => a.cut - b.cut),
      row,
    ),
  );
}

/**
 * @param {Tally} totals
 * @param {(finding: Finding) => boolean} isHere
 * @param {Scene} [scene] With it, a finding leads to its edge.
 */
function ofFindings(totals, isHere, scene) {
  /** @param {Finding} finding */
  const card = ({ rule, severity, baselined, message, link }) => {
    const [headline, ...help] = message.split("\n");
    const edge = scene?.edges.find((it) => it.links.includes(link ?? -1));
    return html(
      "details",
      { class: `note ${baselined ? "baselined" : "finding"}` },
      html(
        "summary",
        {},
        html("span", { class: "rule" }, `${rule} · ${severity}`),
        breakable(headline.replaceAll(" -> ", " → ")),
      ),
      ...help.map((line) => html("p", {}, breakable(line))),
      edge &&
        html("button", { class: "link", click: () => pick(edge.from, edge.to) }, "Show the arrow"),
    );
  };
  return [false, true].map((baselined) => {
    const listed = atlas.findings.filter(
      (finding) => finding.baselined === baselined && isHere(finding),
    );
    const total = baselined ? totals.baselined : totals.findings;
    const rest =
      total > listed.length &&
      hint(
        `The page has no room for ${digits(total - listed.length)} more. `,
        html("code", {}, "wyx-client check --all"),
        " lists them.",
      );
    return section(baselined ? "In the baseline" : "Findings", total, rows(listed, card, 3), rest);
  });
}

/** @type {(edge: Edge, label: string, imports: number) => HTMLElement} */
const edgeRow = (edge, label, imports) =>
  html(
    "button",
    { class: `row${edge.cut ? " cut" : ""}`, click: () => pick(edge.from, edge.to) },
    html("span", { class: "name" }, label),
    badges(weigh(edge)),
    html("span", { class: "number", title: count(imports, "import") }, digits(imports)),
  );

/**
 * A long path is given from the box that it is in.
 * @type {(path: string, node: number) => string}
 */
function shortened(path, node) {
  const above = nodes[node].path.lastIndexOf("/");
  const isCut = path.length > MAX_PATH_CHARS && above > 0 && path.startsWith(nodes[node].path);
  return isCut ? `…${path.slice(above)}` : path;
}

/** @type {(it: Import, edge: Edge) => HTMLElement} */
function importRow({ file, line, target, names, type_only, findings, baselined, cut }, edge) {
  const mark = findings ? "finding" : baselined ? "baselined" : cut && edge.cut ? "cut" : "";
  return html(
    "div",
    { class: `import ${mark}`, title: `${file}:${line} → ${target}` },
    html("div", { class: "place" }, breakable(`${shortened(file, edge.from)}:${line}`)),
    html(
      "div",
      { class: "faint" },
      type_only && "type ",
      names.length > 0 && html("span", { class: "names" }, `${names.join(", ")} `),
      breakable(`from ${shortened(target, edge.to)}`),
    ),
  );
}

/** @param {Child[]} children */
const hint = (...children) => html("p", { class: "hint" }, ...children);

/** @type {(title: string, number: number, ...children: Child[]) => Child} */
const section = (title, number, ...children) =>
  number > 0 &&
  html(
    "section",
    {},
    html("h2", {}, title, html("span", { class: "number" }, digits(number))),
    ...children,
  );

/**
 * A list that makes its later rows only on request.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} row
 */
function rows(items, row, first = FIRST_ROWS) {
  const more = html("button", { class: "link more", click: () => extend(MORE_ROWS) });
  const list = html("div", { class: "rows" }, more);
  let shown = 0;
  /** @param {number} number */
  function extend(number) {
    more.before(...items.slice(shown, (shown += number)).map(row));
    more.textContent = `Show more (${digits(items.length - shown)})`;
    if (shown >= items.length) more.remove();
  }
  extend(first);
  return list;
}
