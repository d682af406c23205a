// Remembers the data files that each program last ran with.

import { readKept, writeKept } from "./kept.js";

/** @type {(name: string) => boolean} whether it is data of a kind that Save does not write */
export const isTableFile = (name) => /\.(csv|tsv|json|jsonl)$/i.test(name);

/** @returns {Map<string, string[]>} by program */
export function keptData() {
  /** @type {(record: { data: Record<string, string[]> }) => boolean} */
  const isSound = ({ data }) => Object.values(data).every((names) => names.every((name) => typeof name === "string"));
  return new Map(Object.entries(readKept("localStorage", "data", isSound)?.data ?? {}));
}

/** @param {Setup} setup */
export function noteData({ main, facts = [] }) {
  const data = keptData();
  if (String(data.get(main) ?? []) === String(facts)) return;
  if (facts.length > 0) data.set(main, facts);
  else data.delete(main);
  writeKept("localStorage", "data", { data: Object.fromEntries(data) });
}
