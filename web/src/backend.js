// Where answers come from: the server, the site's workers, or the recording in an exported page.

import { joinFirings } from "./causes.js";
import { byId } from "./dom.js";
import { askEngine, replyWith } from "./engine.js";
import { site } from "./site.js";
import { state } from "./state.js";

/** @type {Recording | null | undefined} */
let parsedRecording;

/** @returns {Recording | null} */
export function recording() {
  if (parsedRecording === undefined) parsedRecording = JSON.parse(byId("recording").textContent ?? "null");
  return parsedRecording ?? null;
}

/** @type {(message: string, help?: string) => Reply} */
const failure = (message, help) => replyWith({ message, help });

/** These run no rules, so they neither wait for a run nor are cancelled with it. */
const FILE_ACTIONS = ["catalogue", "read", "save"];
const ANALYSIS_ACTIONS = ["complete", "hover"];

let runsInFlight = new AbortController();

/** Ends the requests that are running rules. Each `send` resolves at once, to a reply with `is_cancelled`. */
export function cancelRun() {
  runsInFlight.abort();
  runsInFlight = new AbortController();
}

/**
 * @param {Action} action
 * @param {Recipe | null} recipe
 * @returns {Promise<Reply>}
 */
export async function send(action, recipe = state.recipe) {
  const recorded = recording();
  if (recorded) return replay(recorded, action);
  /** @type {RequestKind} */
  let kind = "runs";
  if (FILE_ACTIONS.includes(action.do)) kind = "files";
  if (ANALYSIS_ACTIONS.includes(action.do)) kind = "analysis";
  const signal = kind === "runs" ? runsInFlight.signal : null;
  const request = JSON.stringify({ ...action, recipe, view: state.view });
  const reply = await (site() ? askEngine(kind, request, signal) : askServer(request, signal));
  return signal?.aborted ? { is_cancelled: true } : reply;
}

/**
 * @param {string} body
 * @param {AbortSignal | null} signal closes the connection, at which the server kills its worker
 * @returns {Promise<Reply>}
 */
async function askServer(body, signal) {
  try {
    const response = await fetch(`/api${location.search}`, { method: "POST", body, signal });
    return response.ok ? await response.json() : failure(await response.text());
  } catch {
    return failure("the studio does not answer", "copy any edits from this page, and start `gatta studio` again");
  }
}

/**
 * @param {unknown[]} pool
 * @param {number} index
 * @returns {unknown}
 */
function unpool(pool, index) {
  const value = pool[index];
  if (Array.isArray(value)) return value.map((part) => unpool(pool, part));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, unpool(pool, part)]));
}

/**
 * @param {Recording} recorded
 * @param {Action} action
 * @returns {Reply}
 */
function replay(recorded, action) {
  const { cycles, pool, timeline } = recorded;
  const [now, last] = [state.frame?.cycle ?? 0, cycles.length - 1];
  /** @type {<K extends keyof Moment>(index: number, key: K) => Moment[K]} */
  const part = (index, key) => {
    const moment = /** @type {Record<string, number>} */ (pool[recorded.moments[index]]);
    return /** @type {never} */ (unpool(pool, moment[key]));
  };
  /** @type {(cycle: number) => Reply} */
  const go = (cycle) => {
    const nearest = cycle > now ? cycles.findIndex((one) => one >= cycle) : cycles.findLastIndex((one) => one <= cycle);
    const index = nearest < 0 ? last : nearest;
    return {
      frame: part(index, "frame"),
      timeline,
      errors: index === last ? recorded.errors : [],
      note: recorded.note,
    };
  };
  const unrecorded = failure("this page does not have that answer", "`gatta studio` can work it out");
  let index = cycles.indexOf(now);
  switch (action.do) {
    case "open":
      return { ...go(0), outline: recorded.outline };
    case "go":
      return go(action.cycle);
    case "run": {
      const after = timeline.moves.filter(([cycle]) => cycle > now)[1];
      return go(action.until === "move" && after ? (cycles.findLast((one) => one < after[0]) ?? 0) : timeline.furthest);
    }
    case "why": {
      while (index >= 0 && !Object.hasOwn(part(index, "trees"), action.text)) index--;
      const trees = index < 0 ? [] : part(index, "trees")[action.text];
      return trees.length ? { trees } : unrecorded;
    }
    case "why_fired": {
      /** @type {(cycle: number) => WhyTree | undefined} */
      const firingAt = (cycle) => /** @type {never} */ (unpool(pool, recorded.firings[cycle] ?? -1));
      const tree = joinFirings(firingAt, action.cycle);
      return tree ? { trees: [tree] } : unrecorded;
    }
    case "why_not": {
      const answers = part(index, "why_nots");
      return Object.hasOwn(answers, action.text) ? { findings: answers[action.text] } : unrecorded;
    }
    case "heat":
      while (index > 0 && part(index, "is_heat_as_before")) index--;
      return { heat: part(index, "heat") };
    default:
      return unrecorded;
  }
}
