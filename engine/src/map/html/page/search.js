// The search box.

import { nodes } from "wyx/data.js";
import { byId, html } from "wyx/dom.js";
import { reveal } from "wyx/state.js";

const MAX_RESULTS = 12;

/**
 * The nodes whose name or path has every word. Names go before paths, and modules before the rest.
 * @param {string} query
 */
function find(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const ranked = nodes.flatMap((node, id) => {
    const [name, path] = [node.name.toLowerCase(), node.path.toLowerCase()];
    const isPlace = id > 0 && (node.kind === "folder" || node.kind === "file");
    if (
      !isPlace ||
      !words.length ||
      !words.every((word) => name.includes(word) || path.includes(word))
    )
      return [];
    const last = words[words.length - 1].split("/").findLast(Boolean) ?? "";
    const fit = [name === last, name.startsWith(last), name.includes(last), true].indexOf(true);
    return [{ id, rank: fit * 2 + Number(node.module !== id), length: path.length }];
  });
  ranked.sort((a, b) => a.rank - b.rank || a.length - b.length);
  return ranked.slice(0, MAX_RESULTS).map((it) => it.id);
}

export function startSearch() {
  const [input, list] = [/** @type {HTMLInputElement} */ (byId("search")), byId("results")];
  let [found, active] = [/** @type {number[]} */ ([]), 0];

  function show() {
    const options = found.map((node, index) =>
      html(
        "li",
        {
          id: `result-${index}`,
          role: "option",
          "aria-selected": String(index === active),
          click: () => choose(node),
        },
        html("span", { class: "name" }, nodes[node].name),
        html("span", { class: "path" }, nodes[node].path),
      ),
    );
    list.replaceChildren(
      ...(found.length ? options : [html("li", { class: "faint" }, "Nothing has that name.")]),
    );
    list.hidden = !input.value.trim();
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.setAttribute("aria-activedescendant", found.length ? `result-${active}` : "");
  }
  /** @param {number} [node] */
  function choose(node) {
    byId("stage").focus();
    if (node !== undefined) reveal(node);
  }

  input.addEventListener("input", () => {
    [found, active] = [find(input.value), 0];
    show();
  });
  input.addEventListener("blur", () => {
    [input.value, found] = ["", []];
    show();
  });
  // The box has to keep the focus until the click has landed.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      active = (active + step + found.length) % found.length;
      show();
    } else if (event.key === "Enter" && found.length) choose(found[active]);
    else if (event.key === "Escape") choose();
    else return;
    event.preventDefault();
  });
}
