// Runs Python, away from the page's own thread.
import { ARCHIVES, PYODIDE } from "./addresses.js"; // which the build writes

const MOST_OUTPUT = 20_000; // characters for each request, so that an endless loop can print
const here = (path) => new URL(path, import.meta.url).href;
const fail = (error) => postMessage({ failure: error.message.trim().split("\n").pop() });
let [requestId, printed] = [null, 0];

// Pyodide hides a download that fails, and hangs if the host knows no type for .wasm.
function reported(error) {
  fail(error);
  throw error;
}
const [plainFetch, instantiate] = [fetch, WebAssembly.instantiateStreaming];
globalThis.fetch = async (address, options) => {
  const reply = await plainFetch(address, options).catch(() => null);
  if (reply?.ok) return reply;
  reported(new Error(`${String(address).split("/").pop()} could not be fetched`));
};
WebAssembly.instantiateStreaming = async (reply, imports) => {
  const typed = new Response((await reply).body, {
    headers: { "Content-Type": "application/wasm" },
  });
  return instantiate(typed, imports).catch(reported);
};

function output() {
  const decoder = new TextDecoder();
  return {
    write(bytes) {
      const text = decoder.decode(bytes, { stream: true });
      const room = MOST_OUTPUT - printed;
      const ending = text.length > room ? "\n(The rest is not shown.)\n" : "";
      if (room >= 0) postMessage({ id: requestId, output: text.slice(0, room) + ending });
      printed += text.length;
      return bytes.length;
    },
  };
}

async function loadPython() {
  // Both are .mjs files under other names, since many hosts know no type for those.
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide.js", "pyodide.asm.js"].map((name) => import(here(PYODIDE + name))),
  );
  const env = { PYTHONUNBUFFERED: "1", PYTHONPATH: "/book", TQDM_DISABLE: "1" };
  return loadPyodide({ indexURL: here(PYODIDE), createPyodideModule, env });
}

async function load() {
  postMessage({ progress: "Loading Python (1 of 3)" });
  const download = async (path) => (await fetch(here(path))).arrayBuffer();
  const [python, ...archives] = await Promise.all([loadPython(), ...ARCHIVES.map(download)]);
  postMessage({ progress: "Loading numpy (2 of 3)" });
  for (const archive of archives) python.unpackArchive(archive, "zip", { extractDir: "/book" });
  python.runPython("import importlib; importlib.invalidate_caches(); import numpy");
  postMessage({ progress: "Loading mcsupport (3 of 3)" });
  python.setStdin({ stdin: () => null });
  python.setStdout(output());
  python.setStderr(output());
  return python.pyimport("bridge").answer;
}

const loaded = load();

addEventListener("message", async ({ data: { id, action, details } }) => {
  try {
    const answer = await loaded;
    [requestId, printed] = [id, 0];
    postMessage({ id, progress: "" });
    postMessage({ id, ...JSON.parse(answer(action, JSON.stringify(details))) });
  } catch (error) {
    fail(error);
  }
});
