// The user's copies of lessons' files: what they are called, and how a lesson finds them again.

import { readKept, writeKept } from "./kept.js";
import { state } from "./state.js";

/** @returns {Record<string, string>} the latest copy of each file */
function keptCopies() {
  /** @type {(record: { copies: Record<string, string> }) => boolean} */
  const isSound = ({ copies }) => Object.values(copies).every((name) => typeof name === "string");
  return readKept("localStorage", "copies", isSound)?.copies ?? {};
}

/**
 * @param {string} original
 * @param {string} copy
 */
export function noteCopy(original, copy) {
  const copies = keptCopies();
  // A copy of one's copy takes its place.
  const source = Object.keys(copies).find((name) => copies[name] === original) ?? original;
  writeKept("localStorage", "copies", { copies: { ...copies, [source]: copy } });
}

/**
 * @param {string} name a file that is built in
 * @returns {string} the name that is suggested for its copy
 */
function usualCopyName(name) {
  const [file, folder] = name
    .replace(/\.rules$/, "")
    .split(/[/\\]/)
    .reverse();
  const lessons = state.catalogue?.lessons ?? [];
  if (lessons.some(({ example }) => example === name)) return `my_${file}_example.rules`;
  if (lessons.some(({ solution }) => solution === name)) return `my_${file}_solution.rules`;
  return `my_${file === "game" && folder ? folder : file}${name.endsWith(".rules") ? ".rules" : ""}`;
}

/**
 * @param {string} name a file that is built in
 * @returns {string | undefined} the user's copy of it. The usual name serves if the browser has forgotten.
 */
export function ownCopyOf(name) {
  const files = state.catalogue?.files ?? [];
  return [keptCopies()[name], usualCopyName(name)].find((copy) => files.some((file) => file.name === copy));
}

/**
 * @param {Draft} draft
 * @returns {string} beside the original if that is on the disk, so that it finds the same files
 */
export function suggestedName({ name, base, is_on_disk: isOnDisk }) {
  if (base === null) return name;
  if (isOnDisk) return name.replace(/^(.*[/\\])?/, (folder) => `${folder}my_`);
  return ownCopyOf(name) ?? usualCopyName(name);
}

/**
 * @param {string} name
 * @returns {Lesson | null} the lesson that the file, or its original, belongs to
 */
export function lessonOfFile(name) {
  for (const lesson of state.catalogue?.lessons ?? []) {
    const files = [lesson.example, lesson.exercise, lesson.solution];
    if (files.some((file) => file === name || ownCopyOf(file) === name)) return lesson;
  }
  return null;
}

/**
 * @param {Lesson} lesson
 * @returns {[string, string][]} each button's label and file. A saved exercise takes the place of the blank one.
 */
export function filesOfLesson({ example, exercise, solution }) {
  const copy = ownCopyOf(exercise);
  /** @type {[string, string][]} */
  const files = [
    ["Example", example],
    ["Exercise", copy ?? exercise],
    ["Solution", solution],
  ];
  if (copy) files.splice(2, 0, ["Original", exercise]);
  return files;
}
