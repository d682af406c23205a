// Which rules feed which. The rules stand in a column, so that no loop among them can tangle the picture.

import { inquire } from "./actions.js";
import { byId, el, fill, svg } from "./dom.js";
import { state } from "./state.js";

const GRAPH = { width: 560, row: 36, box: 24, letter: 7.4 };

export function showGraph() {
  byId("graph").hidden = state.tab !== null;
  if (state.tab !== null) return;
  const { rules = [], feeds = [] } = state.outline ?? {};
  const half = Math.min(150, 14 + (GRAPH.letter * Math.max(6, ...rules.map(({ name }) => name.length))) / 2);
  const middle = GRAPH.width / 2;
  /** @type {(rule: number) => number} */
  const level = (rule) => (rule + 0.7) * GRAPH.row;

  const arcs = feeds.map(({ from, to, kinds }) => {
    const side = to > from ? 1 : -1;
    const edge = middle + side * half;
    const reach = edge + side * (30 + ((middle - half - 10) * Math.abs(to - from)) / rules.length);
    const [start, end] = [level(from) + side * 5, level(to) - side * 5];
    const path = `M${edge} ${start}C${reach} ${start + (from === to ? -14 : 0)} ${reach} ${end + (from === to ? 14 : 0)} ${edge} ${end}`;
    const about = `${rules[from].name} feeds ${rules[to].name}, by ${kinds.join(", ")}`;
    return svg("path", { class: "feed", d: path, "marker-end": "url(#arrow)" }, svg("title", {}, about));
  });

  const legend =
    "An arrow goes from a rule to one that it can give a new match: down on the right, and back up on the left.";
  const caption = el("p", { class: "faint" }, legend);
  /** @param {number} rule */
  const dwellOn = (rule) => {
    feeds.forEach(({ from, to }, place) => arcs[place].classList.toggle("is-near", from === rule || to === rule));
    const fed = feeds
      .filter(({ from }) => from === rule)
      .map(({ to, kinds }) => `${rules[to].name} (${kinds.join(", ")})`);
    detail.textContent = `${rules[rule].name} feeds ${fed.join(", ") || "no rule"}. ${rules[rule].doc}`;
  };
  const detail = el("p");

  const { last, agenda = [] } = state.frame ?? {};
  const nodes = rules.map(({ name, is_move: isMove }, rule) => {
    const style = name === last?.rule ? "fired" : agenda.some((one) => one.rule === name) ? "due" : "";
    const ask = () => inquire("why_not", name);
    /** @type {(event: Event) => unknown} */
    const keydown = (event) => /** @type {KeyboardEvent} */ (event).key === "Enter" && ask();
    const dwell = () => dwellOn(rule);
    return svg(
      "g",
      {
        class: `node ${style}`,
        role: "button",
        tabindex: 0,
        "data-key": rule,
        click: ask,
        keydown,
        mouseenter: dwell,
        focus: dwell,
      },
      svg("rect", {
        x: middle - half,
        y: level(rule) - GRAPH.box / 2,
        width: 2 * half,
        height: GRAPH.box,
        rx: isMove ? 12 : 4,
      }),
      svg("text", { x: middle, y: level(rule) + 4, "text-anchor": "middle" }, name),
    );
  });

  const head = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 8,
    markerHeight: 8,
    markerUnits: "userSpaceOnUse",
    orient: "auto",
  };
  const marker = svg("marker", head, svg("path", { d: "M0 0L8 4L0 8Z" }));
  fill("graph", [
    caption,
    svg("svg", { viewBox: `0 0 ${GRAPH.width} ${level(rules.length)}` }, marker, ...arcs, ...nodes),
    detail,
  ]);
}
