// Runs one of the playground's simulations: asks Python for a few more steps, again and again.
import { button, make, recipeBox, row, seedField, statusLine } from "./controls.js";
import { takeTurn } from "./turns.js";

const FRAME_MILLISECONDS = 50;
const FEWEST_STEPS = 1500; // in a frame, or a slow machine would spend its time between steps

/**
 * `options(ask)` gives what a run is made of, and `temperature()` what may change as it goes on.
 * `draw` gets the view that Python last sent, or null. A view holds a checkpoint, from which Run
 * goes on, so that a run outlives the Python that made it. `onStop` hears when it pauses or ends,
 * and `onReset` when it is about to be replaced.
 *
 * Only Run and Restart start a run: if a control did, the click on Run after it would pause it.
 * A control that changes an option calls `reset`, so that no picture stays under other settings.
 */
export function scene(box, name, { controls, panels, options, temperature, draw, ...listeners }) {
  const [seed, status, recipe] = [seedField(), statusLine(), recipeBox()];
  const result = make("p", { className: "live-result" });
  const play = button("Run", () => (turn ? pause() : run()));
  let [turn, view] = [null, null];
  const pause = () => turn?.abort();
  const isFinished = () => view?.share === 1 && !temperature?.();

  function paint() {
    draw(view);
    if (!view)
      for (const each of panels) each.caption.textContent = turn ? "Starting…" : "Press Run.";
    result.textContent = view?.result ?? "";
    recipe.show(view?.recipe ?? "Run it first.");
  }

  /** Pauses, and shows this view, from which Run will go on. */
  function show(other) {
    pause();
    view = other;
    status.say("");
    paint();
  }

  function reset() {
    pause();
    listeners.onReset?.();
    show(null);
  }

  async function keepAdvancing(ask, signal) {
    const made = { seed: seed.value(), checkpoint: view?.checkpoint, ...(await options(ask)) };
    if (!signal.aborted) await ask("begin", { scene: name, ...made });
    let steps = FEWEST_STEPS;
    while (!signal.aborted && !isFinished()) {
      const askedAt = performance.now();
      const next = await ask("advance", { scene: name, temperature: temperature?.(), steps });
      if (signal.aborted) return; // what was on show at the click stays
      const wanted = steps * Math.min(FRAME_MILLISECONDS / (performance.now() - askedAt), 2);
      steps = Math.max(Math.round((steps + wanted) / 2), FEWEST_STEPS);
      view = next;
      requestAnimationFrame(paint);
    }
  }

  function run() {
    pause();
    if (isFinished()) reset();
    status.say("");
    seed.input.value = seed.value(); // in place of 2.5, or of nothing
    turn = takeTurn(status, (ask, signal) =>
      keepAdvancing(ask, signal).catch((error) => {
        if (!signal.aborted) throw error; // or it would be about settings that are gone
      }),
    );
    play.textContent = "Pause";
    paint();
    turn.signal.addEventListener("abort", () => {
      [turn, play.textContent] = [null, "Run"];
      paint();
      listeners.onStop?.();
    });
  }

  function restart() {
    reset();
    run();
  }

  seed.input.addEventListener("input", reset);
  box.classList.add("live");
  box.append(...controls, row(play, button("Restart", restart), seed.element), status.element);
  const pictures = make("div", { className: "live-panels" }, ...panels.map((each) => each.element));
  box.append(pictures, result, recipe.element);
  // A canvas keeps no drawing through a change of its size, and its ink follows the theme.
  new ResizeObserver(() => requestAnimationFrame(paint)).observe(pictures);
  new MutationObserver(paint).observe(document.documentElement, { attributes: true });
  return {
    seed,
    status,
    run,
    pause,
    show,
    reset,
    paint,
    view: () => view,
    isOn: () => turn !== null,
  };
}
