// The types that only the static site uses.

type Bytes = Uint8Array<ArrayBuffer>;

interface Problem {
  message: string;
  help?: string;
}
interface SiteParts {
  /** The name of the compressed WebAssembly. */
  engine: string;
  /** The text of worker.js. */
  worker: string;
}
/** All that it takes to start a worker. */
interface Launch {
  module: WebAssembly.Module;
  script: string;
  base: string;
  options: SiteOptions;
}
/** As `Options` in src/studio/site.rs. */
interface SiteOptions {
  start: Setup;
  seconds: number;
  firings?: number;
  steps?: number;
  facts?: number;
}
type RequestKind = "runs" | "files" | "analysis";
interface WorkerQueue {
  worker: Worker | null;
  /** A file has changed since the worker read it. */
  isStale: boolean;
  /** The next request waits for this. */
  last: Promise<unknown>;
}
interface WorkerOutcome {
  reply?: string;
  written?: Map<string, Bytes>;
  /** Why a file could not be read. The engine knows only that it could not. */
  problem?: Problem;
  /** The worker is of no more use. */
  crash?: Problem;
}
/** What a link carries. */
interface SharedProgram extends Setup {
  files: Record<string, string>;
}
