// Labeled controls. Text is only ever set as text.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const row = (...children) => make("div", { className: "live-row" }, ...children);
export const button = (text, onclick) => make("button", { type: "button", onclick }, text);

let fields = 0;

/** The label and its control, side by side. */
export function field(text, control, ...rest) {
  fields += 1;
  Object.assign(control, { id: `live-field-${fields}`, autocomplete: "off" });
  const label = make("label", { htmlFor: control.id }, text);
  return make("div", { className: "live-field" }, label, control, ...rest);
}

export const inFull = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 });

export const evenStops = (low, high, gap) =>
  Array.from({ length: Math.round((high - low) / gap) + 1 }, (_, k) =>
    Number((low + k * gap).toFixed(6)),
  );

/** Round numbers in a nearly fixed ratio, twenty to each factor of ten. */
export function ratioStops(low, high) {
  const powers = evenStops(Math.log10(low), Math.log10(high), 1 / 20);
  return powers.map((power) => Number((10 ** power).toPrecision(2)));
}

/** A slider over some rising numbers. Its value is the one that it shows, wherever that was set. */
export function slider(text, stops, first) {
  const input = make("input", { type: "range", max: stops.length - 1 });
  const shown = make("span", { className: "live-value" });
  let current;

  function set(value) {
    const gaps = stops.map((stop) => Math.abs(stop - value));
    [current, input.value] = [value, gaps.indexOf(Math.min(...gaps))];
    shown.textContent = input.ariaValueText = inFull(value);
  }

  input.addEventListener("input", () => set(stops[input.value]));
  set(first);
  return { element: field(text, input, shown), input, value: () => current, set };
}

export function seedField() {
  const input = make("input", { type: "number", min: 0, step: 1, value: 1 });
  const value = () => Math.min(Math.abs(Math.trunc(input.value)) || 0, Number.MAX_SAFE_INTEGER);
  return { element: field("seed", input), input, value };
}

/** A line that says how loading goes, or what went wrong. */
export function statusLine() {
  const bar = make("progress", { hidden: true, ariaLabel: "loading" });
  const words = make("span", { role: "status" });
  const say = (text, isLoading = false) => {
    words.textContent = text;
    bar.hidden = !isLoading;
  };
  const element = make("p", { className: "live-status" }, bar, words);
  return { element, say, progress: (text) => say(text, text !== "") };
}

export function recipeBox() {
  const lines = make("pre", { tabIndex: 0 }, "Run it first.");
  const summary = make("summary", {}, "The Python that repeats this at home");
  const element = make("details", { className: "live-recipe" }, summary, lines);
  return { element, show: (text) => lines.replaceChildren(text) };
}
