// A tour of the report's cities, of a reader's file, or of cities that the reader places.
import { button, field, make, row, slider } from "./controls.js";
import { COLORS, canvas } from "./drawing.js";
import { python, scene } from "./scene.js";

const STEPS_PER_STOP = 5000; // of the temperature's slider, when it anneals
const LARGEST_FILE = 10 ** 6; // bytes
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** An edge that leaves a torus by one side is drawn again from the other. */
function edges(points, wraps) {
  return points.flatMap((from, k) => {
    const to = points[(k + 1) % points.length];
    const shift = from.map((value, axis) => (wraps ? Math.round(to[axis] - value) : 0));
    const moved = (point, sign) => point.map((value, axis) => value + sign * shift[axis]);
    return [
      [from, moved(to, -1)],
      [moved(from, 1), to],
    ];
  });
}

export function tour(box) {
  const moves = [
    new Option("reverse a stretch", "reverse"),
    new Option("exchange two", "exchange"),
  ];
  const move = make("select", {}, ...moves);
  const heat = slider("temperature", 0.02, 3, 1);
  const anneals = make("input", { type: "checkbox" });
  const chooser = make("input", { type: "file" });
  const picture = canvas("The tour. To place a city, click; or use the arrow keys and Enter", 1);
  let [placed, file, cursor, stepsAtStop] = [[], null, [0.5, 0.5], 0];

  function draw({ points, wraps }, isJoined = true) {
    picture.clear();
    if (isJoined) picture.lines(edges(points, wraps), COLORS.green);
    for (const [x, y] of points) picture.dot(x, y, null, points.length > 300 ? 1.2 : 2.5);
    if (picture.element.matches(":focus-visible")) picture.dot(...cursor, COLORS.hot, 4);
  }

  async function begin(onProgress) {
    if (!file) return { move: move.value, points: placed };
    if (file.size > LARGEST_FILE) throw new Error("The page takes files of up to 1 MB.");
    const data = [...new Uint8Array(await file.arrayBuffer())];
    await python.ask("scenes.store", { name: file.name, data }, { onProgress });
    return { move: move.value, file: file.name };
  }

  function settings(steps) {
    stepsAtStop += steps;
    if (anneals.checked && stepsAtStop >= STEPS_PER_STOP) {
      stepsAtStop = 0;
      heat.input.stepDown();
      heat.describe();
    }
    return { T: heat.value() };
  }

  async function download() {
    if (!running.hasBegun()) return running.status.say("Run it first.");
    const href = URL.createObjectURL(
      new Blob([await python.ask("scenes.save", { scene: "Tour" })]),
    );
    make("a", { href, download: "tour.csv" }).click();
  }

  function use(chosen) {
    [placed, file] = [[], chosen];
    running.restart();
  }

  function place(point) {
    [placed, file] = [[...placed, point.map((value) => Number(value.toFixed(3)))], null];
    running.forget();
    draw({ points: placed }, false);
  }

  const running = scene(box, "Tour", {
    controls: [
      field("cities from a file", chooser),
      field("move", move),
      heat.element,
      row(
        field("anneal", anneals),
        button("The report's cities", () => use(null)),
        button("Download the tour", download),
      ),
    ],
    pictures: [picture],
    begin,
    settings,
    draw,
  });
  move.addEventListener("change", running.forget);
  chooser.addEventListener("change", () => chooser.files[0] && use(chooser.files[0]));
  box.addEventListener("dragover", (event) => event.preventDefault());
  box.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files[0]) use(event.dataTransfer.files[0]);
  });
  Object.assign(picture.element, { tabIndex: 0, role: "application" });
  picture.element.addEventListener("click", ({ offsetX, offsetY, target }) => {
    place([offsetX / target.clientWidth, 1 - offsetY / target.clientHeight]);
  });
  picture.element.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation(); // the theme turns the page on an arrow key
    if (!arrow) return place(cursor);
    cursor = cursor.map((value, axis) => Math.min(Math.max(value + arrow[axis] / 20, 0), 1));
    draw({ points: placed }, false);
  });
}
