// The Ising lattice, with a slider for its temperature.
import { evenStops, inFull, slider } from "./controls.js";
import { COLORS, panel } from "./drawing.js";
import { scene } from "./scene.js";

export function ising(box) {
  const heat = slider("temperature", evenStops(1, 5, 0.01), 2.27);
  const lattice = panel("The spins", "The lattice of spins", 1);

  function draw(view) {
    lattice.picture.clear();
    if (!view) return;
    lattice.caption.textContent = `${inFull(view.steps)} steps, T = ${view.temperature}`;
    view.spins.forEach((line, i) => {
      const size = 1 / line.length;
      line.forEach((isUp, j) => {
        lattice.picture.box(j * size, i * size, size, size, isUp ? COLORS.green : "#e6e9ec");
      });
    });
  }

  scene(box, "ising", {
    controls: [heat.element],
    panels: [lattice],
    options: () => ({}),
    temperature: heat.value,
    draw,
  });
}
