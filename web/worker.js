// The site's Web Worker. It runs the engine, and provides the functions that crates/site imports.
// `src/engine.js` starts it, and throws it away after a crash.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

let engine;
/** The address of the site's folder. */
let base;
/** The bundled weights that have been downloaded, by name. */
const downloads = new Map();
/** What the engine takes next. */
let ready = new Uint8Array();
/** The request in hand: the user's files, and what has come of it so far. */
let job;

// Addresses arrive as signed numbers.
const bytesAt = (address, length) => new Uint8Array(engine.memory.buffer, address >>> 0, length >>> 0);
const textAt = (address, length) => decoder.decode(bytesAt(address, length));

function offer(bytes) {
  ready = bytes ?? new Uint8Array();
  return bytes ? bytes.length : -1;
}

/** The engine cannot wait, so the request is synchronous. The page stops its clock meanwhile. */
function download(name) {
  postMessage({ isDownloading: true });
  const request = new XMLHttpRequest();
  request.open("GET", new URL(`rules/${name}`, base), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    // The status is then 0.
  }
  postMessage({ isDownloading: false });
  if (request.status === 200) downloads.set(name, new Uint8Array(request.response));
  else job.problem = { message: `cannot download \`rules/${name}\``, help: "check the connection, and try again" };
}

const host = {
  milliseconds: () => performance.now(),
  take: (address, length) => bytesAt(address, length).set(ready),
  send: (address, length) => void (job.reply = textAt(address, length)),
  report_panic: (address, length) => void (job.panic = textAt(address, length)),
  names: () => offer(encoder.encode([...job.files.keys()].join("\0"))),
  read(address, length) {
    const name = textAt(address, length);
    const bytes = job.files.get(name);
    if (bytes === null) {
      job.problem = { message: `\`${name}\` is damaged, or was kept by a later gatta`, help: "see it under Files" };
    }
    return offer(bytes);
  },
  write(nameAddress, nameLength, address, length) {
    const name = textAt(nameAddress, nameLength);
    const bytes = bytesAt(address, length).slice();
    job.files.set(name, bytes);
    job.written.set(name, bytes);
  },
  download(address, length) {
    const name = textAt(address, length);
    if (!downloads.has(name)) download(name);
    return offer(downloads.get(name));
  },
};

/** Rust stops without a panic only when it can get no memory. */
function describeCrash(error) {
  const help = "your text is kept; an installed gatta has more room";
  if (job.panic) return { message: `gatta has a bug: ${job.panic}`, help: "your text is kept; please report this" };
  if (/stack|recursion|out of bounds/i.test(error.message)) {
    return { message: "this nests or searches too deeply for a browser", help };
  }
  if (/unreachable|memory|allocat/i.test(error.message)) {
    return { message: "this needs more memory than the browser gives it", help };
  }
  return { message: `the engine has failed: ${error.message}`, help: "your text is kept; please report this" };
}

onmessage = async ({ data: { launch, request, files } }) => {
  job = { files, written: new Map() };
  try {
    if (launch) {
      base = launch.base;
      engine = (await WebAssembly.instantiate(launch.module, { host })).exports;
      engine.start(offer(encoder.encode(JSON.stringify(launch.options))));
    }
    engine.answer(offer(encoder.encode(request)));
    postMessage({ reply: job.reply, written: job.written, problem: job.problem });
  } catch (error) {
    postMessage({ crash: describeCrash(error) });
  }
};
