// Runs one of the playground's simulations: asks Python for a few more steps, again and again.
import { button, make, recipeBox, row, seedField, statusLine } from "./controls.js";
import { Python } from "./python.js";

export const python = new Python(); // not the editor's, so that stopping that one costs no scene

const FRAME_MILLISECONDS = 22;
const STUCK_MILLISECONDS = 3000; // after which Pause stops Python altogether
const STEP_UNIT = 20; // an even and an odd round of swaps, so that each call goes on from the last
let playing = null; // only one scene runs at a time

/** `begin` gives the scene's options, `settings` those that may change as it runs. */
export function scene(box, name, { controls, pictures, begin, settings, draw }) {
  const [seed, status, recipe] = [seedField(), statusLine(), recipeBox()];
  const result = make("p", { className: "live-result" });
  const play = button("Run", () => (playing === play ? pause() : run()));
  let [begunIn, steps, view, isBusy, askedAt] = [null, 5 * STEP_UNIT, null, false, Infinity];

  function pause() {
    if (performance.now() - askedAt > STUCK_MILLISECONDS) python.stop();
    playing = null;
  }

  function paint() {
    if (!view) return;
    draw(view);
    result.textContent = view.result;
    recipe.show(view.recipe);
  }

  async function advance() {
    if (begunIn !== python.generation) {
      begunIn = python.generation;
      const options = await begin(status.progress);
      const heard = (text) => {
        status.progress(text);
        askedAt = text ? Infinity : performance.now(); // loading may be slow, and is not stuck
      };
      await python.ask(
        "scenes.begin",
        { scene: name, seed: seed.value(), ...options },
        { onProgress: heard },
      );
    }
    askedAt = performance.now();
    view = await python.ask("scenes.advance", { scene: name, settings: settings(steps), steps });
    const wanted = steps * Math.min(FRAME_MILLISECONDS / (performance.now() - askedAt), 2);
    steps = STEP_UNIT * Math.max(Math.round((steps + wanted) / 2 / STEP_UNIT), 3);
    requestAnimationFrame(paint);
  }

  async function run() {
    playing = play;
    if (isBusy) return;
    [isBusy, play.textContent] = [true, "Pause"];
    status.say("");
    try {
      while (playing === play) await advance();
    } catch (error) {
      status.say(error.message);
      begunIn = null;
      if (playing === play) playing = null;
    }
    [isBusy, askedAt, play.textContent] = [false, Infinity, "Run"];
  }

  function restart() {
    begunIn = null;
    run();
  }

  function forget() {
    [begunIn, view] = [null, null];
  }

  seed.input.addEventListener("change", forget);
  box.classList.add("live");
  box.append(...controls, row(play, button("Restart", restart), seed.element), status.element);
  box.append(row(...pictures.map(({ element }) => element)), result, recipe.element);
  // A canvas keeps no drawing through a change of its size, and its ink follows the theme.
  addEventListener("resize", paint);
  new MutationObserver(paint).observe(document.documentElement, { attributes: true });
  return { restart, forget, status, hasBegun: () => begunIn === python.generation };
}
