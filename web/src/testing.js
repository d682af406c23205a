// The results of a file's tests, and stepping through one of them.

import { load, placeInRun, resumeAt } from "./actions.js";
import { findingView, showAnswer } from "./answers.js";
import { button, byId, el, fill, prose } from "./dom.js";
import { state } from "./state.js";
import { strategyOverride } from "./strategy.js";

/** @type {Recipe | null} where the user was before stepping through a test */
let placeBeforeTest = null;

/**
 * @param {TestResult[]} tests
 * @returns {import("./dom.js").Child[]}
 */
export function testViews(tests) {
  const failed = tests.filter((test) => test.failures.length).length;
  const summary = tests.length ? `${tests.length - failed} passed, ${failed} failed` : "There are no tests here.";
  const override = tests.length ? strategyOverride() : null;
  const views = tests.flatMap(({ id, failures }, index) => [
    el(
      "div",
      { class: `finding ${failures.length ? "wrong" : "fired"}` },
      el("strong", {}, failures.length ? "✗ " : "✓ "),
      id.name,
      button("Step through", () => watchTest(id), { class: "link", "data-key": `test ${index}`, title: id.name }),
    ),
    ...failures.map((failure) => findingView(failure, "holds")),
  ]);
  const caveat =
    override && ` with the Strategy menu's \`${override.chosen}\`. \`gatta test\` uses the file's \`${override.own}\`.`;
  const { settings = {}, seats = [], adviser } = state.setup;
  const hasSettings = Object.keys(settings).length > 0 || [...seats, adviser].some((player) => player?.includes("="));
  const onSettings = "The parameters that are set apply to the tests of a program or a game, but not to a policy's.";
  const files = [...new Set(tests.map(({ id }) => id.file))];
  let scope = tests.length ? `The tests are those of ${files.map((file) => `\`${file}\``).join(", ")}.` : "";
  const { tab } = state;
  if (tab?.endsWith(".rules") && !files.includes(tab)) scope += ` No test of \`${tab}\` was run.`;
  return [
    el("p", {}, el("strong", {}, summary), ...prose(caveat ?? "")),
    scope !== "" && el("p", { class: "faint" }, ...prose(scope)),
    hasSettings && tests.length > 0 && el("p", { class: "faint" }, onSettings),
    ...views,
  ];
}

/** @param {TestId} test */
function watchTest(test) {
  return load((setup) => {
    if (!setup.test) placeBeforeTest = placeInRun();
    if (state.outline?.game) state.side = "Board";
    return { ...setup, test };
  }, true);
}

function leaveTest() {
  const place = placeBeforeTest?.setup.main === state.setup.main ? placeBeforeTest : null;
  placeBeforeTest = null;
  state.setup = { ...state.setup, test: null };
  return place ? resumeAt(place) : load((setup) => setup, false);
}

export function showWatchedTest() {
  const { test } = state.setup;
  document.body.classList.toggle("is-watching", Boolean(test));
  byId("watched").hidden = !test;
  if (!test) return;
  const result = state.isStale ? null : state.outline?.test;
  const verdict = result?.failures.length
    ? button("✗ It fails: why?", () => showAnswer({ tests: [result] }), { class: "link wrong" })
    : el("span", { class: "fired" }, "✓ It passes");
  fill("watched", [
    el("span", {}, "Stepping through the test ", el("strong", {}, test.name)),
    result && verdict,
    el("span", { class: "gap" }),
    button("Leave the test", leaveTest),
  ]);
}
