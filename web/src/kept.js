// Records in the browser's storage, apart for each folder. docs/formats.md describes them.

import { state } from "./state.js";

const KEPT_VERSION = 1;

/** @typedef {"localStorage" | "sessionStorage"} StorageName */

/** What has gone wrong, for the notices above the editor. */
export const keptFaults = {
  /** @type {Set<string>} the records that could not be written */
  unwritten: new Set(),
  /** @type {Set<string>} the records that are damaged, or from a later version */
  unread: new Set(),
};

/** @type {(name: string) => string} */
const keptKey = (name) => `gatta:${JSON.stringify(state.catalogue?.folder ?? "")}:${name}`;

/**
 * @template T
 * @param {StorageName} storage
 * @param {string} name
 * @param {(record: T) => boolean} isSound
 * @returns {T | null}
 */
export function readKept(storage, name, isSound) {
  let text;
  try {
    text = window[storage].getItem(keptKey(name));
  } catch {
    // Storage is turned off, which the first write will report.
  }
  if (!text) return null;
  try {
    const record = JSON.parse(text);
    if (record.version === KEPT_VERSION && isSound(record)) return record;
  } catch {
    // It is reported below.
  }
  keptFaults.unread.add(name);
  return null;
}

/**
 * @param {StorageName} storage
 * @param {string} name
 * @param {object | null} record `null` removes it
 * @returns {boolean} false if the storage is full or turned off
 */
export function writeKept(storage, name, record) {
  try {
    if (record) window[storage].setItem(keptKey(name), JSON.stringify({ version: KEPT_VERSION, ...record }));
    else window[storage].removeItem(keptKey(name));
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} prefix
 * @returns {string[]} the names in `localStorage` that start with it
 */
export function keptNames(prefix) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(keptKey(prefix)));
    return keys.map((key) => key.slice(keptKey("").length));
  } catch {
    return [];
  }
}
