// Lets a reader point at a place in a picture: by a click or a tap, or by the arrow keys and Enter.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Returns a function that gives the keyboard's cursor, or null if that is not to be drawn. */
export function placing(element, onPlaced, repaint) {
  let cursor = [0.5, 0.5];
  const place = (point) => onPlaced(point.map((value) => Number(value.toFixed(3))));
  Object.assign(element, { tabIndex: 0, role: "application" });
  element.addEventListener("click", ({ offsetX, offsetY }) => {
    place([offsetX / element.clientWidth, 1 - offsetY / element.clientHeight]);
  });
  element.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation(); // the theme turns the page on an arrow key
    if (!arrow) return place(cursor);
    cursor = cursor.map((value, axis) => Math.min(Math.max(value + arrow[axis] / 20, 0), 1));
    repaint();
  });
  for (const event of ["focus", "blur"]) element.addEventListener(event, repaint);
  return () => (element.matches(":focus-visible") ? cursor : null);
}
