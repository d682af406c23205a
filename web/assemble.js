// The second half of `web/site`: writes the page, the engine and the bundled weights to a folder.

import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const WEB = fileURLToPath(new URL(".", import.meta.url));
const ENGINE = /^engine-[0-9a-f]+\.bin$/;

const read = (name) => readFileSync(join(WEB, name), "utf8").replaceAll("\r\n", "\n");
const sha256 = (contents, encoding) => createHash("sha256").update(contents).digest(encoding);

function keywordsOf(wasm) {
  const module = new WebAssembly.Module(wasm);
  const host = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => 0]));
  let keywords;
  host.send = (address, length) => (keywords = Buffer.from(exports.memory.buffer, address, length).toString());
  const { exports } = new WebAssembly.Instance(module, { host });
  exports.keywords();
  return keywords;
}

/** As src/studio/page.rs does. A test compares the two. */
function script() {
  const names = readdirSync(join(WEB, "src")).filter((name) => name.endsWith(".js") && name !== "main.js");
  const lines = [...names.sort(), "main.js"].flatMap((name) => read(`src/${name}`).trimEnd().split("\n"));
  return lines
    .filter((line) => !line.startsWith("import "))
    .map((line) => line.replace(/^export /, ""))
    .join("\n");
}

function page(keywords, engine) {
  const parts = JSON.stringify({ engine, worker: read("worker.js") }).replaceAll("<", "\\u003c");
  const html = read("page.html")
    .replaceAll(' nonce="{{nonce}}"', "")
    .replace("{{keywords}}", keywords)
    .replace("{{recording}}", "null")
    .replace(/(?<=<script id="site"[^>]*>)[^<]*/, () => parts)
    .replace("/* style */", () => read("style.css"))
    .replace("/* script */", script);
  // A nonce is no secret in a static file, so the policy names the script and the style by their hashes.
  const hashOf = (element) => `'sha256-${sha256(html.match(element)[1], "base64")}'`;
  const scriptHash = hashOf(/<script type="module">(.*?)<\/script>/s);
  return html
    .replace("script-src 'nonce-{{nonce}}'", `worker-src blob:; script-src ${scriptHash} 'wasm-unsafe-eval'`)
    .replace("style-src 'nonce-{{nonce}}'", `style-src ${hashOf(/<style>(.*?)<\/style>/s)}`);
}

const [wasmPath, folder] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
const oldEngines = readdirSync(folder).filter((name) => ENGINE.test(name));
if (existsSync(join(folder, "index.html")) && !oldEngines.length) {
  console.error(`${folder} has an index.html that is not the studio's; give another folder`);
  process.exit(1);
}
for (const name of oldEngines) rmSync(join(folder, name));

const wasm = readFileSync(wasmPath);
// The hash in its name keeps a browser's cache from pairing a page with another build's engine.
const engine = `engine-${sha256(wasm, "hex").slice(0, 16)}.bin`;
const packed = gzipSync(wasm, { level: 9 });
writeFileSync(join(folder, engine), packed);
writeFileSync(join(folder, "index.html"), page(keywordsOf(wasm), engine));
for (const name of readdirSync(join(WEB, "../rules"), { recursive: true })) {
  if (name.endsWith(".weights")) cpSync(join(WEB, "../rules", name), join(folder, "rules", name));
}
console.log(`The site is in ${folder}. Its engine is ${(packed.length / 1e6).toFixed(2)} MB.`);
