// A canvas on which x and y both run from 0 to 1, in colors that suit either theme.
import { make } from "./controls.js";

export const COLORS = { cold: "#3b7ddd", hot: "#f08c1a", green: "#009688", muted: "#9aa0a6" };

export function canvas(description, aspect) {
  const element = make("canvas", { role: "img", ariaLabel: description });
  element.style.aspectRatio = aspect;
  const pen = element.getContext("2d");
  const at = (x, y) => [x * element.width, (1 - y) * element.height];
  const ink = (color) => color ?? getComputedStyle(element).color;
  return {
    element,
    clear() {
      element.width = element.clientWidth * devicePixelRatio;
      element.height = element.clientHeight * devicePixelRatio;
    },
    /** Each line is a list of points. A point whose y is not a number makes a gap. */
    lines(lines, color, width = 1.5) {
      Object.assign(pen, { strokeStyle: ink(color), lineWidth: width * devicePixelRatio });
      pen.beginPath();
      for (const points of lines) {
        points.forEach(([x, y], k) => {
          const isJoined = k > 0 && Number.isFinite(points[k - 1][1]);
          pen[isJoined ? "lineTo" : "moveTo"](...at(x, y));
        });
      }
      pen.stroke();
    },
    dot(x, y, color, radius) {
      pen.fillStyle = ink(color);
      pen.beginPath();
      pen.arc(...at(x, y), radius * devicePixelRatio, 0, 2 * Math.PI);
      pen.fill();
    },
    ring(x, y, color, radius) {
      Object.assign(pen, { strokeStyle: ink(color), lineWidth: 2 * devicePixelRatio });
      pen.beginPath();
      pen.arc(...at(x, y), radius * devicePixelRatio, 0, 2 * Math.PI);
      pen.stroke();
    },
    box(x, y, width, height, color) {
      pen.fillStyle = ink(color);
      const size = [width * element.width, height * element.height];
      pen.fillRect(...at(x, y + height).map(Math.floor), ...size.map(Math.ceil));
    },
    text(x, y, words, align = "left") {
      const font = `${13 * devicePixelRatio}px sans-serif`;
      Object.assign(pen, { fillStyle: ink(), font, textAlign: align });
      pen.fillText(words, ...at(x, y));
    },
  };
}

/** A canvas under a title, and over a caption that a screen reader can read too. */
export function panel(title, description, aspect) {
  const [picture, caption] = [canvas(description, aspect), make("p")];
  const figure = make("div", {}, make("strong", {}, title), picture.element, caption);
  return { picture, caption, element: Object.assign(figure, { className: "live-panel" }) };
}

/** A function that maps the range of the values onto the span from `bottom` to `top`. */
export function scale(values, bottom, top) {
  const known = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const place = (value) =>
    bottom + ((top - bottom) * ((value ?? Number.NaN) - low)) / (high - low || 1);
  return Object.assign(place, { low, high });
}

export const curve = (values, place) => values.map((y, k) => [k / (values.length - 1), place(y)]);
