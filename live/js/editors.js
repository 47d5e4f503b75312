// Text boxes whose code can be run: the exercises, and the playground's own problem.
import { button, field, make, recipeBox, row, seedField, statusLine } from "./controls.js";
import { COLORS, canvas, curve, scale } from "./drawing.js";
import { Python } from "./python.js";

const python = new Python();

/** Storage may be full or forbidden, and the editor should work all the same. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function editor(label, original, { extras = [], details = () => ({}), show = () => {} } = {}) {
  const key = `${location.pathname} ${label}`;
  const value = withStorage((storage) => storage.getItem(key)) ?? original;
  const text = make("textarea", { value, spellcheck: false, autocapitalize: "off", wrap: "off" });
  const [status, output] = [statusLine(), make("pre", { role: "log", tabIndex: 0 })];
  const fit = () => Object.assign(text, { rows: text.value.split("\n").length + 1 });
  const keep = () => withStorage((storage) => storage.setItem(key, fit().value));

  async function run() {
    if (start.ariaDisabled === "true") return;
    [start.ariaDisabled, halt.hidden, output.textContent] = ["true", false, ""];
    try {
      const onProgress = (words) => status.progress(words || "Running");
      const answer = await python.ask(
        "readers_code.run",
        { source: text.value, ...details() },
        { onProgress },
      );
      output.textContent = answer.text || "It ran, and printed nothing.";
      show(answer, text.value);
    } catch (error) {
      output.textContent = error.message;
    }
    status.say("");
    [start.ariaDisabled, halt.hidden] = ["false", true];
  }

  function startOver() {
    if (text.value !== original && !confirm("Discard what you have written here?")) return;
    text.value = original;
    keep();
  }

  const start = button("Run", run);
  const halt = Object.assign(
    button("Stop", () => python.stop()),
    { hidden: true },
  );
  text.addEventListener("input", keep);
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.shiftKey || event.ctrlKey || event.metaKey) return run();
    const line = text.value.slice(0, text.selectionStart).split("\n").pop();
    const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
    document.execCommand("insertText", false, `\n${indent}`); // the only way that keeps Undo
  });
  const buttons = row(start, halt, button("Start over", startOver), ...extras);
  return make("div", { className: "live" }, field(label, fit()), buttons, status.element, output);
}

export function exercise(cell, number) {
  const label = `Your code${number ? ` for exercise ${number + 1} of the page` : ""}`;
  cell.replaceWith(editor(label, cell.querySelector(".cell_input pre").textContent.trimEnd()));
}

export function ownProblem(box) {
  const [seed, recipe, picture] = [seedField(), recipeBox(), canvas("The run's energies", 2.2)];
  const example = box.querySelector("pre").textContent.trimEnd();

  function show({ traces }, source) {
    const imports = "import math\n\nimport numpy as np\n\nimport mcsupport as mc";
    recipe.show(`${imports}\n\nseed = ${seed.value()}\n${source}`);
    picture.element.hidden = traces.length === 0;
    picture.clear();
    const place = scale(traces.flat(), 0.12, 0.88);
    for (const [rung, trace] of [...traces.entries()].reverse()) {
      picture.lines([curve(trace, place)], rung ? COLORS.hot : COLORS.cold, 1);
    }
    picture.text(
      0.01,
      0.92,
      `energy, from ${place.low.toPrecision(4)} to ${place.high.toPrecision(4)}`,
    );
    picture.text(0.99, 0.03, "step →", "right");
  }

  const options = { extras: [seed.element], details: () => ({ seed: seed.value() }), show };
  const whole = editor("Your problem", example, options);
  picture.element.hidden = true;
  whole.append(picture.element, recipe.element);
  box.replaceChildren(whole);
}
