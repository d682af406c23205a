// A program as the fragment of an address. docs/formats.md has the format.

const LINK_VERSION = 1;
/** Of the JSON. A short link must not unpack into all of memory. */
const MAX_LINK_BYTES = 1 << 20;
const OPTIONAL_LINK_KEYS = /** @type {const} */ (["adviser", "strategy", "picture", "kept_facts", "turn", "moves"]);

/** @type {(fragment: string) => boolean} */
export const isLinkFragment = (fragment) => /^#program\d*=/.test(fragment);

/**
 * @param {SharedProgram} program
 * @returns {Promise<string>}
 */
export async function encodeLink(program) {
  const json = new Blob([JSON.stringify(checkedProgram(program))]);
  if (json.size > MAX_LINK_BYTES) throw new Error("these files are too large for a link");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return `#program${LINK_VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/**
 * @param {string} fragment
 * @returns {Promise<SharedProgram>}
 */
export async function decodeLink(fragment) {
  const prefix = `#program${LINK_VERSION}=`;
  if (!fragment.startsWith(prefix)) throw new Error("this link was made by a later gatta");
  try {
    return checkedProgram(JSON.parse(await unpackLink(fragment.slice(prefix.length))));
  } catch {
    throw new Error("this link is damaged, perhaps by being cut short");
  }
}

/**
 * @param {string} base64
 * @returns {Promise<string>}
 */
async function unpackLink(base64) {
  const packed = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  const reader = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    size += chunk.value.length;
    if (size > MAX_LINK_BYTES) throw new RangeError("too large");
    chunks.push(chunk.value);
  }
  return new Blob(chunks).text();
}

/**
 * Keeps only the keys of the format. No file's name may lead out of the folder that it is put in.
 * @param {SharedProgram} found
 * @returns {SharedProgram}
 */
function checkedProgram(found) {
  const { files, main, seed, facts = [], seats = [], settings = {} } = found;
  const optional = Object.fromEntries(OPTIONAL_LINK_KEYS.map((key) => [key, found[key] ?? null]));
  const texts = [main, seed, ...facts, ...seats, ...Object.values(files), ...Object.values(settings)];
  texts.push(...Object.values(optional).filter((text) => text !== null));
  const parts = Object.keys(files).flatMap((name) => name.split("/"));
  const hasTexts = Array.isArray(facts) && Array.isArray(seats) && texts.every((text) => typeof text === "string");
  if (!hasTexts || parts.some((part) => /^\.{0,2}$|\p{Cc}/u.test(part))) throw new TypeError("not a program");
  return { files, main, seed, facts, seats, settings, ...optional };
}
