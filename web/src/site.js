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
 * @returns {{ start: Setup, seconds: number }}
 */
export function siteOptions() {
  const query = new URLSearchParams(location.search);
  const seconds = Math.ceil(Number(query.get("max-seconds")));
  return {
    start: {
      main: query.get("open") ?? "",
      seats: query.getAll("seat"),
      facts: query.getAll("facts"),
      settings: Object.fromEntries(query.getAll("set").map((setting) => [...setting.split(/=(.*)/s), ""])),
      strategy: query.get("strategy"),
      seed: query.get("seed") ?? String(Math.floor(Math.random() * 1e9)),
    },
    seconds: seconds > 0 ? Math.min(seconds, MAX_SECONDS) : DEFAULT_SECONDS,
  };
}
