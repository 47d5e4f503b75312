// Every set of cities and every tour that the reader has made, in any tab. None goes unasked.
import { button, inFull, make } from "./controls.js";
import { kept } from "./storage.js";

const MOST_CHARACTERS = 2_000_000; // which leaves the site's storage room for the reader's code
const NOT_KEPT = "This browser can't keep these through a reload, so download what you need.";
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Many tours share their cities, which are written once. */
function packed(entries, latest) {
  const sets = [...new Set(entries.map(({ cities }) => JSON.stringify(cities)))];
  const tours = entries.map(({ cities, view }) => [sets.indexOf(JSON.stringify(cities)), view]);
  return JSON.stringify({ sets, tours, latest: entries.indexOf(latest) });
}

function unpacked(text) {
  const { sets, tours, latest } = text ? JSON.parse(text) : { sets: [], tours: [] };
  const cities = sets.map((set) => JSON.parse(set));
  const entries = tours.map(([set, view]) => ({ cities: cities[set], view }));
  return [entries, entries[latest]];
}

export function nameOf({ source, places }) {
  if (!source.file && !source.points) return "the report's cities";
  return `${source.file ?? "your own"} (${places.length} ${places.length > 1 ? "cities" : "city"})`;
}

/** An anneal that was cut short must not pass for a whole one. */
export const coolingOf = ({ share, cooling }) =>
  share === null ? cooling : `${Math.floor(100 * share)}% ${cooling}`;

function label({ cities, view }) {
  if (!view) return `${nameOf(cities)}: no tour yet`;
  const how = `${view.move}, ${coolingOf(view)}, seed ${view.seed}, ${inFull(view.steps)} steps`;
  return `${view.shortest} on ${nameOf(cities)}: ${how}`;
}

/** An entry is `{cities, view}`, whose view is null until there is a tour. */
export function shelf(onChosen) {
  const store = kept("tours", (text) => {
    [entries] = unpacked(text);
    list();
  });
  let [entries, latest] = unpacked(store.get());
  const [rows, warning] = [make("ul"), make("p", { role: "alert" })];
  const heading = make("strong", {}, "Your tours. Choose one to go back to it.");
  const forget = button("Forget the others", () => {
    if (!confirm("Forget all your cities and tours but the last that was on show?")) return;
    entries = [latest];
    save();
  });
  const element = make("div", { className: "live-shelf" }, heading, rows, forget, warning);

  /** Rows are reused, so that one doesn't vanish under a click, or lose the keyboard's focus. */
  function list() {
    while (rows.children.length > entries.length) rows.lastChild.remove();
    entries.forEach((entry, k) => {
      const row = rows.children[k] ?? rows.appendChild(make("li", {}, button("")));
      Object.assign(row.firstChild, {
        textContent: label(entry),
        ariaCurrent: same(entry, latest),
        onclick: () => onChosen(entry),
      });
    });
    [element.hidden, forget.hidden] = [entries.length === 0, entries.length < 2 || !latest];
  }

  function save() {
    const text = packed(entries, latest);
    warning.textContent = text.length < MOST_CHARACTERS && store.set(text) ? "" : NOT_KEPT;
    list();
  }

  /** Adds an entry, if there is one, in place of any that it has grown out of. */
  function put(entry, outgrown) {
    const isReplaced = (other) => same(other, entry) || same(other, outgrown);
    const place = entries.findIndex(isReplaced);
    entries = entries.filter((other) => !isReplaced(other));
    if (entry) entries.splice(place < 0 ? entries.length : place, 0, entry);
    latest = entry;
    save();
  }

  list();
  return { element, put, latest };
}
