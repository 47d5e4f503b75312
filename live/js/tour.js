// A tour of the report's cities, of a reader's file, or of cities that the reader places.
import { button, field, inFull, make, ratioStops, row, slider } from "./controls.js";
import { COLORS, panel } from "./drawing.js";
import { download, fileButton } from "./files.js";
import { placing } from "./placing.js";
import { scene } from "./scene.js";
import { coolingOf, nameOf, shelf } from "./shelf.js";
import { takeTurn } from "./turns.js";

const HOT = 1; // where an anneal begins
const LARGEST_FILE = 10 ** 6; // bytes
const reportCities = () => ({ source: {} }); // whose places Python will give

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

function drawTour(picture, { places = [], wraps }, order = []) {
  const visits = order.map((city) => places[city]);
  picture.clear();
  picture.lines(edges(visits, wraps), COLORS.green);
  for (const [x, y] of places) picture.dot(x, y, null, places.length > 300 ? 1.2 : 2.5);
}

async function sourceOf(file) {
  if (file.size > LARGEST_FILE) throw new Error("The page takes files of up to 1 MB.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return { file: file.name, base64 };
}

export function tour(box) {
  const moves = [
    new Option("reverse a stretch", "reverse"),
    new Option("exchange two", "exchange"),
  ];
  const move = make("select", {}, ...moves);
  const heat = slider("temperature", ratioStops(0.02, 3.2), HOT);
  const anneals = make("input", { type: "checkbox" });
  const now = panel("Now", "The tour. To place a city, click; or use the arrow keys and Enter", 1);
  const best = panel("Shortest so far", "The shortest tour of this run", 1);
  const undo = button("Undo the last city", () => change(beforePlacing.pop()));
  const tours = shelf(open);
  let cities = reportCities();
  let shelved = null; // the shelf's entry for what is on show, as it was when last kept
  let beforePlacing = []; // what each click on the picture has replaced

  function draw(view) {
    drawTour(now.picture, cities, view?.tour);
    drawTour(best.picture, cities, view?.best);
    if (cursor()) now.picture.dot(...cursor(), COLORS.hot, 4);
    if (anneals.checked) heat.set(view?.temperature ?? HOT);
    undo.disabled = beforePlacing.length === 0;
    if (!view) return;
    now.caption.textContent = `${inFull(view.steps)} steps, T = ${view.temperature}, ${coolingOf(view)}`;
    best.caption.textContent = `${view.shortest} on ${nameOf(cities)}`;
  }

  async function options(ask) {
    const asked = cities;
    if (!asked.places) Object.assign(asked, await ask("places", { source: asked.source }));
    return { source: asked.source, move: move.value };
  }

  /** Puts what is on show on the shelf. An anneal stays there when it is carried on by hand. */
  function keep() {
    const entry = { cities, view: running.view() };
    if (!entry.view && !shelved) return;
    const isOutgrown = !shelved?.view || shelved.view.cooling === entry.view?.cooling;
    tours.put(entry, isOutgrown ? shelved : null);
    shelved = entry;
  }

  /** Shows other cities, or another tour with its settings. What was on show stays on the shelf. */
  function show(entry, outgrown) {
    running.pause();
    const { view } = entry;
    if (view) {
      [move.value, running.seed.input.value] = [view.move, view.seed];
      anneals.checked = view.share !== null;
      heat.set(view.temperature);
    }
    cities = entry.cities;
    shelved = cities.places ? entry : null;
    tours.put(shelved, outgrown);
    running.show(view);
  }

  function open(entry) {
    running.pause();
    beforePlacing = [];
    show(entry);
  }

  /** As `show`, but placed cities that have no tour yet are a draft, which this replaces. */
  function change(entry) {
    running.pause();
    show(entry, cities.source.points && !running.view() ? shelved : null);
  }

  function place(point) {
    running.pause();
    beforePlacing.push({ cities, view: running.view() });
    const points = [...(cities.source.points ?? []), point];
    change({ cities: { source: { points }, places: points, wraps: false }, view: null });
  }

  function load(file) {
    const source = sourceOf(file); // now, before the file can be changed or let go
    running.status.say("");
    takeTurn(running.status, async (ask) => {
      const drawn = await ask("places", { source: await source });
      const wasRunPressed = running.isOn();
      open({ cities: { source: await source, ...drawn }, view: null });
      running.status.say(`Read ${nameOf(cities)}.`);
      if (wasRunPressed) running.run();
    });
    return source.catch(() => {}); // the turn will say why
  }

  function save() {
    const [view, { source }] = [running.view(), cities];
    if (!view) return running.status.say("There is no tour yet. Press Run first.");
    takeTurn(running.status, async (ask) => {
      download(`tour-${view.shortest}.csv`, await ask("table", { source, tour: view.best }));
    });
  }

  const cursor = placing(now.picture.element, place, () => running.paint());
  const running = scene(box, "tour", {
    controls: [
      row(
        fileButton("Cities from a file", load),
        button("The report's cities", () => open({ cities: reportCities(), view: null })),
        undo,
      ),
      row(field("move", move), field("anneal", anneals)),
      heat.element,
    ],
    panels: [now, best],
    options,
    temperature: () => (anneals.checked ? null : heat.value()),
    draw,
    onStop: keep,
    onReset: () => {
      if (running.view()) shelved = null;
    },
  });
  box
    .querySelector(".live-recipe")
    .before(row(button("Download the shortest", save)), tours.element);
  move.addEventListener("change", running.reset);
  anneals.addEventListener("change", () => anneals.checked && running.reset());
  heat.input.addEventListener("input", () => Object.assign(anneals, { checked: false }));
  box.addEventListener("dragover", (event) => event.preventDefault());
  box.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files[0]) load(event.dataTransfer.files[0]);
  });
  addEventListener("pagehide", keep);
  document.addEventListener("visibilitychange", keep); // a phone may end a hidden page unannounced
  if (tours.latest) open(tours.latest);
}
