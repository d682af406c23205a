// The user's files on the site, in IndexedDB. docs/formats.md has the format.

const STORE_VERSION = 1;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * All of the work takes effect, or none of it.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(files: IDBObjectStore) => T} work
 * @returns {Promise<T>}
 */
async function inStore(mode, work) {
  const opening = indexedDB.open("gatta", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await resultOf(opening);
  try {
    const transaction = database.transaction("files", mode);
    const result = work(transaction.objectStore("files"));
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return result;
  } finally {
    database.close();
  }
}

/** @returns {Promise<Map<string, Bytes | null>>} by name; `null` for a file that is damaged, or of a later version */
export async function storedFiles() {
  const { names, records } = await inStore("readonly", (files) => ({
    names: files.getAllKeys(),
    records: files.getAll(),
  }));
  const found = new Map();
  for (const [index, record] of records.result.entries()) {
    const isSound = record?.version === STORE_VERSION && record.bytes instanceof Uint8Array;
    found.set(String(names.result[index]), isSound ? record.bytes : null);
  }
  return found;
}

/** @param {Map<string, Bytes>} added */
export async function storeFiles(added) {
  await inStore("readwrite", (files) => {
    for (const [name, bytes] of added) files.put({ version: STORE_VERSION, bytes }, name);
  });
}

/** @param {string} name */
export async function deleteStoredFile(name) {
  await inStore("readwrite", (files) => files.delete(name));
}

/**
 * @param {unknown} error
 * @returns {Problem}
 */
export function storeProblem(error) {
  if (error instanceof DOMException && error.name === "QuotaExceededError") {
    return { message: "this browser's storage is full", help: "download your work, or delete something under Files" };
  }
  return { message: `this browser cannot keep files: ${error}`, help: "download your work instead" };
}
