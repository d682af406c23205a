// The site's engine has a 32-bit `usize` and no machine code, and must still give the replies that the binary does.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SITE_ONLY, startServer, studio } from "./support.js";

/** No reply may depend on the clock. */
const SECONDS = 3600;

const WIDE = `fact n(v: int)
init { n(random(1..=1000000000000)), n(random(-9000000000..9000000000)) }
rule say { when n(?v) then print "{?v} {?v * 1000}" }`;

const WIDE_GAME = `game wide { players a, b }
fact total(v: int)
init { total(0) }
move add(?k) { when ?t <- total(?v), ?k in 1..=3 then modify ?t (v: ?v + ?k * random(1..=9000000000)) }
rule over { when total(?v), ?v > 50000000000 then if ?v % 2 == 0 { win a } else { win b } }`;

/** Runs in the page: starts a worker as the page does. */
async function startWorker(seconds) {
  const parts = JSON.parse(document.getElementById("site").textContent);
  const packed = (await fetch(parts.engine)).body;
  const bytes = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const worker = new Worker(URL.createObjectURL(new Blob([parts.worker])));
  let launch = { module: await WebAssembly.compile(bytes), base: location.href, options: { start: {}, seconds } };
  window.ask = (request) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => "isDownloading" in data || resolve(data.reply ?? JSON.stringify(data));
      worker.postMessage({ launch, request, files: new Map() });
      launch = null;
    });
}

/** Gives a function that sends a request to both, and gives the reply if they agree. */
async function both(t) {
  const { page, folder } = await studio(t, "");
  await page.evaluate(startWorker, SECONDS);
  const api = (await startServer(t, folder, `--max-seconds ${SECONDS}`)).replace("/?", "/api?");
  return async (request) => {
    const body = JSON.stringify(request);
    const [site, local] = await Promise.all([
      page.evaluate((request) => window.ask(request), body).then(JSON.parse),
      fetch(api, { method: "POST", body }).then((response) => response.json()),
    ]);
    // The two have different folders and command lines.
    if (local.catalogue) assert.deepEqual(site.catalogue.lessons, local.catalogue.lessons);
    else assert.deepEqual(site, local);
    return local;
  };
}

async function open(ask, setup) {
  const { recipe, errors } = await ask({ do: "open", setup: { seed: "12345678901234567890", ...setup } });
  assert.deepEqual(errors, [], setup.main);
  return recipe;
}

test("the course runs alike", SITE_ONLY, async (t) => {
  const ask = await both(t);
  const { catalogue } = await ask({ do: "catalogue" });
  const names = catalogue.lessons.flatMap(({ example, exercise, solution }) => [example, exercise, solution]);
  const setups = [
    ...names.map((main) => ({ main })),
    { main: "(examples)/planner.rules" },
    { main: "(examples)/family.rules", strategy: "random" },
    { main: "wide.rules", edits: { "wide.rules": WIDE } },
  ];
  for (const setup of setups) {
    const recipe = await open(ask, setup);
    await ask({ do: "run", until: "end", recipe });
    await ask({ do: "test", recipe });
  }
});

test("the games play alike", SITE_ONLY, async (t) => {
  const ask = await both(t);
  for (const [main, seats, games, edits] of [
    ["pebbles", ["learner", "random"], 50],
    ["tictactoe", ["menace", "expert"], 50],
    ["tictactoe", ["mcts", "minimax"], 0],
    ["gomoku", ["weights", "random"], 1],
    ["drop7", ["features"], 1],
    ["drop7", ["network"], 0],
    ["(examples)/kuhn.rules", ["mcts", "random"], 2],
    ["wide.rules", ["random", "random"], 5000, { "wide.rules": WIDE_GAME }],
  ]) {
    let recipe = await open(ask, { main, seats, edits });
    for (let move = 0; move < 3; move++) {
      ({ recipe } = await ask({ do: "run", until: "move", recipe }));
      await ask({ do: "heat", recipe });
    }
    assert.ok(recipe.moves.length > 1, main);
    if (games) assert.equal((await ask({ do: "match", games, recipe })).match.games, games);
  }
});
