// The field for an energy, and a menu of all that the reader has typed there, in any tab.
import { field, make } from "./controls.js";
import { kept } from "./storage.js";

const EXAMPLES = ["f(x)", "8(x^2 - 1)^2 - x", "x^2 + 3sin(9x)"];

export function formulaField(onChange) {
  // A tab keeps to its own formula, so that typing in another costs it neither that nor its run.
  const [draft, history] = [kept("formula"), kept("formulas", fillMenu)];
  const input = make("input", { type: "text", spellcheck: false, autocapitalize: "off" });
  const menu = make("select", { ariaLabel: "other energies", className: "live-menu" });
  const typed = () => history.get()?.split("\n") ?? [];

  function fillMenu() {
    const formulas = new Set([...typed(), ...EXAMPLES]);
    const options = [...formulas].map((formula) => new Option(formula, formula));
    menu.replaceChildren(new Option("others…", ""), ...options);
  }

  function remember() {
    if (input.value.trim()) history.set([...new Set([input.value, ...typed()])].join("\n"));
  }

  function changed() {
    draft.set(input.value);
    onChange();
  }

  input.value = draft.get() ?? EXAMPLES[0];
  input.addEventListener("input", () => {
    menu.value = "";
    changed();
  });
  input.addEventListener("change", () => {
    remember();
    fillMenu();
  });
  addEventListener("pagehide", () => {
    remember();
    draft.set(input.value); // so that a reload brings back this tab's formula
  });
  menu.addEventListener("change", () => {
    if (!menu.value) return;
    remember();
    input.value = menu.value;
    changed();
  });
  fillMenu();
  return { element: field("energy of x", input, menu), input };
}
