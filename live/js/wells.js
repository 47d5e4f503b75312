// One chain, an anneal and a tempered ladder, on an energy that the reader types.
import { evenStops, inFull, make, ratioStops, slider } from "./controls.js";
import { COLORS, curve, panel, scale } from "./drawing.js";
import { formulaField } from "./formulas.js";
import { scene } from "./scene.js";

const LENGTHS = [1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5];
const [FLOOR, CEILING] = [0.11, 0.53]; // of the lower half of a picture
const across = (x) => 0.03 + (0.94 * (x + 2)) / 4;
const inset = (points) => points.map(([share, y]) => [across(4 * share - 2), y]);
const rounded = (value) => Number(value.toPrecision(3));
const point = ([x, energy]) => `${Number(energy.toPrecision(4))} at x = ${Number(x.toFixed(2))}`;

function drawLandscape(picture, { energies, lowest }, chains, best) {
  const height = scale([...energies, lowest[1]], 0.6, 0.95);
  const under = (x) => height(energies[Math.round(((x + 2) / 4) * (energies.length - 1))]);
  picture.lines([inset(curve(energies, height))], COLORS.muted);
  for (const x of chains.slice(1)) picture.dot(across(x), under(x), COLORS.hot, 3);
  picture.dot(across(chains[0]), under(chains[0]), COLORS.cold, 5);
  if (best) picture.ring(across(best[0]), height(best[1]), COLORS.green, 8);
}

function drawHistogram(picture, shares, exact) {
  const [span, width] = [CEILING - FLOOR, (across(2) - across(-2)) / shares.length];
  const height = (share) => Math.min((0.8 * span * share) / Math.max(...exact), span);
  shares.forEach((share, bin) => {
    picture.box(across(-2) + bin * width, FLOOR, width, height(share), COLORS.cold);
  });
  const middle = (bin) => across(-2) + (bin + 0.5) * width;
  picture.lines([exact.map((share, bin) => [middle(bin), FLOOR + height(share)])]);
}

/** Time runs down the picture, and the color goes from hot to cold. */
function drawPath(picture, path, share) {
  path.forEach((x, k) => {
    const time = (share * k) / path.length;
    const color = `color-mix(in srgb, ${COLORS.cold} ${Math.round(100 * time)}%, ${COLORS.hot})`;
    picture.dot(across(x), CEILING - time * (CEILING - FLOOR), color, 1.3);
  });
}

function describe({ steps, temperatures, best, error }) {
  const range = [...new Set([temperatures[0], temperatures.at(-1)])].map(rounded).join(" to ");
  return [
    `${inFull(steps)} steps, T = ${range}`,
    `Lowest: ${point(best)}`,
    error === undefined
      ? "No histogram: T keeps falling"
      : `Histogram: ${Math.round(100 * error)}% wrong`,
  ].join("\n");
}

export function wells(box) {
  const formula = formulaField(() => {
    landscape = null;
    running.reset();
  });
  const sliders = {
    start: slider("start", evenStops(-2, 2, 0.05), -1.75),
    temperature: slider("temperature", ratioStops(0.01, 100), 0.5),
    step: slider("largest move", ratioStops(0.02, 4), 0.2),
    steps: slider("steps", LENGTHS, 1e5),
  };
  const panels = [
    panel("One chain", "The energy, and the histogram of one chain", 1.1),
    panel("Annealing", "The energy, and the path of a chain as it cools", 1.1),
    panel("Tempering", "The energy, and the histogram of the coldest of four chains", 1.1),
  ];
  const reading = make("p", { className: "live-reading" });
  let landscape = null; // kept between runs, to show where the start is

  function draw(view) {
    landscape = view ?? landscape;
    reading.textContent = landscape
      ? `The energy is ${landscape.formula}. Its lowest is ${point(landscape.lowest)}.`
      : "";
    panels.forEach(({ picture, caption }, k) => {
      const method = view?.methods[k];
      picture.clear();
      if (method) caption.textContent = describe(method);
      if (!landscape) return;
      drawLandscape(picture, landscape, method?.chains ?? [sliders.start.value()], method?.best);
      if (method?.histogram) drawHistogram(picture, method.histogram, view.exact);
      if (method?.path) drawPath(picture, method.path, view.share);
      picture.text(across(-2), 0.015, "−2");
      picture.text(across(0), 0.015, "x", "center");
      picture.text(across(2), 0.015, "2", "right");
    });
  }

  const values = () => Object.entries(sliders).map(([name, { value }]) => [name, value()]);
  const running = scene(box, "wells", {
    controls: [formula.element, ...Object.values(sliders).map(({ element }) => element)],
    panels,
    options: () => ({ formula: formula.input.value, ...Object.fromEntries(values()) }),
    draw,
  });
  box.querySelector(".live-result").before(reading);
  for (const { input } of Object.values(sliders)) input.addEventListener("input", running.reset);
  formula.input.addEventListener("keydown", ({ key }) => key === "Enter" && running.run());
}
