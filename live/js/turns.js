// The toys share one Python, and take turns with it.
import { Python } from "./python.js";

const STUCK_MILLISECONDS = 5000; // for which a turn that has been ended may keep the next waiting

const python = new Python(); // not the editor's, so that stopping that one costs no scene
let [queue, latest] = [Promise.resolve(), null];

/**
 * Ends the present turn, and then runs `work(ask, signal)`. `ask(task, details)` gives the value of
 * a task in live/python/scenes, or throws its sentence. Progress and errors go to `status`.
 * Returns an AbortController, which ends the turn and tells when it has ended.
 */
export function takeTurn(status, work) {
  const turn = new AbortController();
  let [isLoading, isComputing, watchdog] = [false, false, null];

  /** Stops Python if its answer is no longer wanted, and doesn't come. Loading is not stuck. */
  function watch() {
    clearTimeout(watchdog);
    if (!isComputing || !turn.signal.aborted) return;
    watchdog = setTimeout(() => python.stop(), STUCK_MILLISECONDS);
  }

  function onProgress(text) {
    if (text || isLoading) status.progress(text);
    [isLoading, isComputing] = [text !== "", text === ""];
    watch();
  }

  async function ask(task, details) {
    try {
      const reply = await python.ask("scenes.answer", { task, ...details }, { onProgress });
      if (reply.refusal) throw new Error(reply.refusal);
      return reply.value;
    } finally {
      if (isLoading) status.progress("");
      [isLoading, isComputing] = [false, false];
      watch();
    }
  }

  latest?.abort();
  latest = turn;
  turn.signal.addEventListener("abort", watch);
  queue = queue
    .then(() => work(ask, turn.signal))
    .catch((error) => status.say(error.message))
    .then(() => turn.abort());
  return turn;
}
