// Whether this page is the static site, and what its address asks for.

import { byId } from "./dom.js";

const DEFAULT_SECONDS = 10;
const MAX_SECONDS = 3600;

/** @type {SiteParts | null | undefined} */
let parsedSite;

/** @returns {SiteParts | null} what `web/site` has put in the page */
export function site() {
  if (parsedSite === undefined) parsedSite = JSON.parse(byId("site").textContent ?? "null");
  return parsedSite ?? null;
}

/**
 * The query does for the site what the command line does for `gatta studio`.
 * @returns {SiteOptions}
 */
export function siteOptions() {
  const query = new URLSearchParams(location.search);
  /** @type {(name: string) => number | undefined} */
  const limit = (name) => {
    const value = Number(query.get(`max-${name}`));
    return Number.isSafeInteger(value) && value > 0 ? value : undefined;
  };
  return {
    start: {
      main: query.get("open") ?? "",
      seats: query.getAll("seat"),
      facts: query.getAll("facts"),
      settings: Object.fromEntries(query.getAll("set").map((setting) => [...setting.split(/=(.*)/s), ""])),
      strategy: query.get("strategy"),
      seed: query.get("seed") ?? String(Math.floor(Math.random() * 1e9)),
    },
    seconds: Math.min(limit("seconds") ?? DEFAULT_SECONDS, MAX_SECONDS),
    firings: limit("firings"),
    steps: limit("steps"),
    facts: limit("facts"),
  };
}
