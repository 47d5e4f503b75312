// A text box that keeps its text, and one whose code can be run.
import { button, field, make, row, statusLine } from "./controls.js";
import { Python } from "./python.js";
import { kept } from "./storage.js";

const python = new Python();
const NOT_KEPT = "This browser can't keep your text, so copy it before you leave the page.";

/** Ties a text box or field to the browser's storage, under its label. */
export function keptField(label, input, original = "") {
  const warning = make("p", { className: "live-note", hidden: true }, NOT_KEPT);
  const storage = kept(label, write);

  /** As if the reader had typed it. */
  function write(text) {
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function fit() {
    if (input.rows) input.rows = Math.max(input.value.split("\n").length + 1, 4);
  }

  input.value = storage.get() ?? original;
  input.addEventListener("input", () => {
    fit();
    warning.hidden = storage.set(input.value);
  });
  fit();
  return { element: field(label, input, warning), input, write };
}

function indentNextLine(text) {
  const line = text.value.slice(0, text.selectionStart).split("\n").pop();
  const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
  document.execCommand("insertText", false, `\n${indent}`); // the only way that keeps Undo
}

/**
 * `request` turns the text into the arguments of `readers_code.run`, or throws if it can't run yet.
 * `onDone` hears the text after each run.
 */
export function editor(label, original, { request, extras = [], onDone = () => {} }) {
  const look = { spellcheck: false, autocapitalize: "off", wrap: "off" };
  const { element, input, write } = keptField(label, make("textarea", look), original);
  const [status, output] = [statusLine(), make("pre", { role: "log", tabIndex: 0 })];
  const pictures = make("div", { className: "live-plots" });
  const outdated = make("p", { className: "live-note", hidden: true }, "From before your change:");
  let [lastRun, wasClean] = [null, false];

  function clear() {
    for (const each of [output, pictures]) each.replaceChildren();
    [lastRun, wasClean, outdated.hidden] = [null, false, true];
  }

  function endWith(text) {
    output.append(/[^\n]$/.test(output.textContent) && text ? `\n${text}` : text);
  }

  async function run() {
    if (start.ariaDisabled === "true") return;
    [start.ariaDisabled, halt.hidden] = ["true", false];
    clear();
    try {
      const source = input.value;
      lastRun = JSON.stringify(request(source));
      const { error, isClean, plots } = await python.ask("readers_code.run", request(source), {
        onProgress: (words) => status.progress(words || "Running"),
        onOutput: (text) => output.append(text),
      });
      endWith(error || (output.textContent || plots.length ? "" : "It ran, and printed nothing."));
      for (const { svg, description } of plots) {
        const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
        pictures.append(make("img", { src, alt: description }));
      }
      wasClean = isClean;
      onDone(source);
    } catch (error) {
      endWith(error.message);
    }
    status.say("");
    [start.ariaDisabled, halt.hidden] = ["false", true];
  }

  function startOver() {
    if (input.value !== original && !confirm("Discard what you have written here?")) return;
    if (!halt.hidden) python.stop("");
    write(original);
    clear();
  }

  // Not only this box: a result may depend on an earlier part, or on another field.
  document.addEventListener("input", () => {
    try {
      outdated.hidden = !lastRun || lastRun === JSON.stringify(request(input.value));
    } catch {
      outdated.hidden = false;
    }
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.shiftKey || event.ctrlKey || event.metaKey) run();
    else indentNextLine(input);
  });
  const [start, halt] = [button("Run", run), button("Stop", () => python.stop())];
  halt.hidden = true;
  const buttons = row(start, halt, button("Start over", startOver), ...extras);
  const hasRunCleanly = () => wasClean && outdated.hidden;
  const parts = [element, buttons, status.element, outdated, output, pictures];
  return { element: make("div", { className: "live" }, ...parts), input, write, hasRunCleanly };
}
