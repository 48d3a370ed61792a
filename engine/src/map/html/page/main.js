// Draws the state, and ties the controls and the keys to it.

import { atlas, nodes, opened, upwards } from "wyx/data.js";
import { byId, digits, html } from "wyx/dom.js";
import { drawGraph } from "wyx/graph.js";
import { drawMatrix } from "wyx/matrix.js";
import { drawPanel } from "wyx/panel.js";
import { sceneOf } from "wyx/scene.js";
import { startSearch } from "wyx/search.js";
import { current, focusOn, go, open, pick, up } from "wyx/state.js";

/** @import { Scene } from "wyx/scene.js" */
/** @import { State } from "wyx/state.js" */

const ZOOM_STEP = 1.25;
const [stage, panel] = [byId("stage"), byId("panel")];

/** @type {{key: string, scene: Scene, drawing: ReturnType<typeof drawGraph> | undefined} | undefined} */
let shown;

function draw() {
  const state = current();
  const key = JSON.stringify({ ...state, picked: [] });
  const isNew = shown?.key !== key;
  const hadFocus = [stage, panel].find((part) => part.contains(document.activeElement));
  if (!shown || isNew) {
    const scene = sceneOf(state);
    stage.replaceChildren(html("p", { class: "empty" }, "There is no code here."));
    const drawing = scene.items.size
      ? (state.matrix ? drawMatrix : drawGraph)(scene, state)
      : undefined;
    shown = { key, scene, drawing };
    drawControls(scene, state);
  }
  shown.drawing?.select(state.picked);
  drawPanel(shown.scene, state);

  // The element that had the keyboard may be gone.
  const selected = /** @type {HTMLElement | null} */ (stage.querySelector("[aria-pressed=true]"));
  selected?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus === panel && !isNew) panel.focus();
  else if (hadFocus) (selected ?? (isNew ? stage : undefined))?.focus();
}

/** @type {(scene: Scene, state: State) => void} */
function drawControls(scene, { at, focus, matrix, allArrows }) {
  const way = at === "modules" ? [0] : upwards(at).reverse();
  /** @type {(label: string, click: () => void) => HTMLElement} */
  const step = (label, click) => html("button", { title: label, click }, label);
  // Folders that hold only each other are one step.
  const stops = way.filter((node) => node === 0 || opened(node) === node);
  const steps = stops.map((node, index) => {
    const names = way
      .slice(way.indexOf(stops[index - 1]) + 1, way.indexOf(node) + 1)
      .map((it) => nodes[it].name);
    return step(names.join("/"), () =>
      at === "modules" ? go({ focus: undefined, picked: [] }) : open(node),
    );
  });
  if (focus !== undefined) steps.push(step(`Focus on ${nodes[focus].name}`, () => pick(focus)));
  steps[steps.length - 1].setAttribute("aria-current", "location");
  byId("trail").replaceChildren(...steps);

  const pressed = { modules: at === "modules", folders: at !== "modules", graph: !matrix, matrix };
  for (const [name, is] of Object.entries(pressed))
    byId(`show-${name}`).setAttribute("aria-pressed", String(is));
  byId("show-modules").toggleAttribute("disabled", !atlas.modules);
  byId("reading").textContent = matrix ? "A row imports a column" : "Imports";
  document.body.classList.toggle("as-matrix", matrix);
  const routed = scene.edges.filter((edge) => edge.route).length;
  const toggle = byId("all-arrows");
  toggle.hidden = matrix || focus !== undefined || routed === scene.edges.length;
  toggle.textContent = allArrows
    ? "Show the main arrows only"
    : `${routed} of ${digits(scene.edges.length)} arrows. Show all`;
}

/**
 * Gives the keyboard to the nearest box or cell in that direction.
 * @type {(dx: number, dy: number) => void}
 */
function move(dx, dy) {
  const buttons = [...stage.querySelectorAll("button")];
  const from = buttons.find((button) => button === document.activeElement)?.getBoundingClientRect();
  if (!from) return buttons[0]?.focus();
  const distances = buttons.map((button) => {
    const to = button.getBoundingClientRect();
    const [x, y] = [
      to.left + to.right - from.left - from.right,
      to.top + to.bottom - from.top - from.bottom,
    ];
    const [ahead, aside] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
    // One in the same row or column goes before any other.
    return ahead > 4 ? ahead + aside * 2 + (aside > 4 && current().matrix ? 1e6 : 0) : Infinity;
  });
  const least = distances.reduce((a, b) => Math.min(a, b));
  if (least < Infinity) buttons[distances.indexOf(least)].focus();
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** The box that has the keyboard. */
function nodeAtHand() {
  const node = /** @type {HTMLElement | null} */ (document.activeElement)?.dataset.node;
  return node === undefined ? undefined : Number(node);
}

/** @type {Record<string, () => void>} */
const clicks = {
  "show-modules": () => go({ at: "modules", focus: undefined, picked: [] }),
  "show-folders": () => open(0),
  "show-graph": () => go({ matrix: false }),
  "show-matrix": () => go({ matrix: true }),
  "all-arrows": () => go({ allArrows: !current().allArrows }),
  "zoom-in": () => shown?.drawing?.zoom(ZOOM_STEP),
  "zoom-out": () => shown?.drawing?.zoom(1 / ZOOM_STEP),
  "zoom-fit": () => shown?.drawing?.zoom(),
  theme: toggleTheme,
};

/** @type {Record<string, () => void>} */
const keys = {
  "/": () => byId("search").focus(),
  "?": () => byId("keys").togglePopover(),
  "+": clicks["zoom-in"],
  "=": clicks["zoom-in"],
  "-": clicks["zoom-out"],
  0: clicks["zoom-fit"],
  a: clicks["all-arrows"],
  d: () => (panel.contains(document.activeElement) ? stage : panel).focus(),
  f() {
    const node = nodeAtHand() ?? current().picked[0];
    if (node !== undefined) focusOn(node);
  },
  g: clicks["show-graph"],
  m: clicks["show-matrix"],
  t: toggleTheme,
  arrowleft: () => move(-1, 0),
  arrowright: () => move(1, 0),
  arrowup: () => move(0, -1),
  arrowdown: () => move(0, 1),
  backspace: up,
  escape() {
    const { picked, focus } = current();
    if (picked.some((node) => node !== focus)) pick();
    else if (focus !== undefined) up();
  },
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = event.key.toLowerCase();
  const isTaken = event.target === byId("search") || event.ctrlKey || event.metaKey || event.altKey;
  const scrollsPanel = key.startsWith("arrow") && panel.contains(document.activeElement);
  if (isTaken || scrollsPanel || (key === "escape" && byId("keys").matches(":popover-open")))
    return;
  const node = nodeAtHand();
  const action =
    key === "enter" && node !== undefined && atlas.views[node] ? () => open(node) : keys[key];
  if (!action) return;
  event.preventDefault();
  action();
}

/** Dragging the background scrolls, and a click on it clears the selection. */
function startDragging() {
  let dragged = 0;
  const isBackground = (/** @type {Event} */ { target }) =>
    target instanceof Element && !target.closest("button, .arrow");
  stage.addEventListener("pointerdown", () => (dragged = 0));
  stage.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1 || event.pointerType !== "mouse") return;
    dragged += Math.hypot(event.movementX, event.movementY);
    stage.scrollBy(-event.movementX, -event.movementY);
  });
  stage.addEventListener("click", (event) => dragged < 5 && isBackground(event) && pick());
  const onWheel = (/** @type {WheelEvent} */ event) => {
    if (!event.ctrlKey || current().matrix) return;
    event.preventDefault();
    shown?.drawing?.zoom(Math.exp(-event.deltaY / 400));
  };
  stage.addEventListener("wheel", onWheel, { passive: false });
}

document.title = `Architecture of ${nodes[0].name}`;
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
addEventListener("keydown", onKey);
addEventListener("popstate", draw);
startSearch();
startDragging();
draw();
