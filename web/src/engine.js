// Answers requests on the site, as the server does for the local studio: by workers that can be thrown away.

import { site, siteOptions } from "./site.js";
import { storeFiles, storeProblem, storedFiles } from "./store.js";

/** Each kind of request has its own worker, so that a save or a completion never waits for a run. */
const workerQueues = { runs: newWorkerQueue(), files: newWorkerQueue(), analysis: newWorkerQueue() };

/** @type {Promise<Launch> | null} */
let engineLaunch = null;

/** @returns {WorkerQueue} */
function newWorkerQueue() {
  return { worker: null, isStale: false, last: Promise.resolve() };
}

/** @type {(problem: Problem) => Reply} */
export const replyWith = ({ message, help }) => ({ errors: [{ message, marks: [], notes: [], help: help ?? null }] });

/** The worker's cached run may be of a file's old text. */
export function forgetCachedRun() {
  workerQueues.runs.isStale = true;
}

/**
 * @param {RequestKind} kind
 * @param {string} request
 * @param {AbortSignal | null} signal only a run has one
 * @returns {Promise<Reply>}
 */
export function askEngine(kind, request, signal) {
  const queue = workerQueues[kind];
  const reply = queue.last.then(() => answerInWorker(queue, request, signal));
  queue.last = Promise.allSettled([reply]);
  // A request may be cancelled while the engine is still downloading.
  return new Promise((resolve, reject) => {
    const cancel = () => resolve({});
    signal?.addEventListener("abort", cancel);
    reply.then(resolve, reject).finally(() => signal?.removeEventListener("abort", cancel));
  });
}

/** @returns {Promise<Launch>} */
async function downloadEngine() {
  const parts = /** @type {SiteParts} */ (site());
  const response = await fetch(parts.engine);
  if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
  // It is compressed on the disk, since not every host compresses what it sends.
  const bytes = await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return {
    module: await WebAssembly.compile(bytes),
    // A restart then needs no network.
    script: URL.createObjectURL(new Blob([parts.worker], { type: "text/javascript" })),
    base: location.href,
    options: siteOptions(),
  };
}

/**
 * @param {WorkerQueue} queue
 * @param {string} request
 * @param {AbortSignal | null} signal
 * @returns {Promise<Reply>}
 */
async function answerInWorker(queue, request, signal) {
  let launch;
  try {
    launch = await (engineLaunch ??= downloadEngine());
  } catch (error) {
    engineLaunch = null;
    const help = location.protocol === "file:" ? "the site needs a web server" : "check the connection, and reload";
    return replyWith({ message: `cannot load the engine: ${error}`, help });
  }
  // The course and the games need no storage. A save says what is wrong with it.
  const files = await storedFiles().catch(() => new Map());
  if (signal?.aborted) return {};
  if (queue.isStale) stopWorker(queue);
  const isNew = !queue.worker;
  const worker = (queue.worker ??= new Worker(launch.script));
  worker.postMessage({ launch: isNew ? launch : null, request, files });
  const seconds = queue === workerQueues.files ? null : launch.options.seconds;
  const { reply: json, written, problem, crash } = await outcomeOf(worker, seconds, signal);
  if (crash) {
    stopWorker(queue);
    return replyWith(crash);
  }
  /** @type {Reply} */
  const reply = JSON.parse(json ?? "{}");
  if (problem && reply.errors?.length) return { ...reply, ...replyWith(problem) };
  if (written?.size) {
    try {
      await storeFiles(written);
    } catch (error) {
      return replyWith(storeProblem(error));
    }
    forgetCachedRun();
  }
  return reply;
}

/** @param {WorkerQueue} queue */
function stopWorker(queue) {
  queue.worker?.terminate();
  queue.worker = null;
  queue.isStale = false;
}

/**
 * @param {Worker} worker
 * @param {number | null} seconds `null` for no limit
 * @param {AbortSignal | null} signal
 * @returns {Promise<WorkerOutcome>}
 */
function outcomeOf(worker, seconds, signal) {
  return new Promise((resolve) => {
    let timer = 0;
    /** @param {WorkerOutcome} outcome */
    const end = (outcome) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      resolve(outcome);
    };
    const cancel = () => end({ crash: { message: "this was cancelled" } });
    const startClock = () => {
      const crash = {
        message: `this took more than ${seconds} second${seconds === 1 ? "" : "s"}, and was stopped`,
        help: "if that is meant, add `?max-seconds=60` to the page's address",
      };
      if (seconds !== null) timer = setTimeout(() => end({ crash }), seconds * 1000);
    };
    worker.onmessage = ({ data }) => {
      if (data.isDownloading === undefined) end(data);
      else if (data.isDownloading) clearTimeout(timer);
      else startClock();
    };
    worker.onerror = (event) => {
      event.preventDefault();
      end({ crash: { message: `the engine has failed: ${event.message ?? "its worker did not start"}` } });
    };
    signal?.addEventListener("abort", cancel);
    startClock();
  });
}
