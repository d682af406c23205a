// The plainest of web servers for the site, and a way into the browser's store that does not use the page's code.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";

const SUB_PATH = "/class/week-1/";

/** It knows no type but HTML, and compresses nothing. */
export async function serveSite(test, folder) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const html = { "content-type": "text/html" };
    if (pathname === "/blank") return response.writeHead(200, html).end('<link rel="icon" href="data:,">');
    const name = pathname.slice(SUB_PATH.length);
    const bytes = await readFile(join(folder, name || "index.html")).catch(() => null);
    if (!pathname.startsWith(SUB_PATH) || !bytes) return response.writeHead(404).end();
    response.writeHead(200, name ? {} : html).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}${SUB_PATH}`;
}

/** The site's query for the arguments of `gatta studio`. */
export function queryOf(command) {
  const query = new URLSearchParams();
  const words = command.trim().split(" ");
  while (words.length) {
    const word = words.shift();
    const flag = word.match(/^--(.*)/)?.[1];
    if (!flag) query.append(query.has("open") ? "seat" : "open", word);
    else if (/^(seed|set|facts|strategy|max-(seconds|firings|steps|facts))$/.test(flag))
      query.append(flag, words.shift());
    else assert.fail(`the site has no ${word}, so the test must be LOCAL_ONLY`);
  }
  return query;
}

/** Runs in the page. Writes the records, and gives the text of the named file. */
async function useStore({ records, name }) {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const opening = indexedDB.open("gatta", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await result(opening);
  const transaction = database.transaction("files", "readwrite");
  const files = transaction.objectStore("files");
  for (const [key, { version, bytes }] of records) {
    if (bytes) files.put({ version, bytes: new Uint8Array(bytes) }, key);
    else files.delete(key);
  }
  const found = files.get(name);
  await new Promise((resolve) => (transaction.oncomplete = resolve));
  database.close();
  return found.result ? new TextDecoder().decode(found.result.bytes) : null;
}

/** This is version 1 of the format, and must stay so: what users have stored has to open in every later release. */
export async function putInStore(page, files, version = 1) {
  const records = Object.entries(files).map(([name, text]) => [
    name,
    { version, bytes: text === null ? null : [...Buffer.from(text)] },
  ]);
  await page.evaluate(useStore, { records, name: "" });
}

export const readFromStore = (page, name) => page.evaluate(useStore, { records: [], name });
