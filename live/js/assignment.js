// A chapter's assignment, done in the page and downloaded as the notebook that nbgrader marks.
import { button, make, row, statusLine } from "./controls.js";
import { editor, keptField } from "./editor.js";
import { download, fileButton } from "./files.js";

const ID_LINE = /^STUDENT_ID *= *(["'])(.*)\1.*\n/m;
const LARGEST_FILE = 10 ** 8; // bytes
const HOW =
  "You can do all of it here. Your work stays in this browser until you download it, at the end. " +
  "Each Run starts afresh from part (a), as the marking will, and ends with that part's checks.";

// The explanation's cell is Markdown, which would make "2*N*T" italic and swallow "T<E and N>1".
const AS_TYPED = ['<pre style="white-space: pre-wrap">', "</pre>"];
const asTyped = (text) => AS_TYPED.join(make("pre", {}, text).innerHTML);

function typed(source) {
  if (!source.startsWith(AS_TYPED[0]) || !source.endsWith(AS_TYPED[1])) return source;
  return new DOMParser().parseFromString(source, "text/html").body.textContent;
}

const partOf = (cell) => cell.metadata?.nbgrader?.grade_id;
const sourceOf = (cell) => [cell.source].flat().join(""); // a saved notebook has lists of lines
const cellIn = (notebook, part) => notebook.cells.find((cell) => partOf(cell) === part);

/** `script` holds the blank sheet, which is the notebook that the link "Assignment" downloads. */
export function assignment(script) {
  const sheet = JSON.parse(script.textContent);
  const section = document.querySelector(".tag_graded-code").closest("section");
  const blank = (part) => sourceOf(cellIn(sheet, part));
  const placeholder = blank("graded-answer").match(ID_LINE)[2];
  const look = { type: "text", spellcheck: false, autocapitalize: "off" };
  const id = keptField("Your student id", make("input", look));
  const typedId = () => id.input.value.trim();
  const status = statusLine();

  /** What a box shows of a cell. The id has a field of its own. */
  function shown(part, source) {
    if (part === "graded-words") return source === blank(part) ? "" : typed(source);
    return part === "graded-answer" ? source.replace(ID_LINE, "") : source;
  }

  const idLine = () => `STUDENT_ID = ${JSON.stringify(typedId() || placeholder)}\n`;

  /** The sheet's own checks of a part: the code between its cell and the next text. */
  function checksOf(part) {
    const rest = sheet.cells.slice(sheet.cells.indexOf(cellIn(sheet, part)) + 1);
    const end = rest.findIndex((cell) => cell.cell_type !== "code");
    return rest.slice(0, end).map((cell) => ["the check", sourceOf(cell)]);
  }

  function partEditor(part, name, before) {
    const request = (source) => {
      if (part !== "graded-code" && !typedId()) throw new Error("Enter your student id above.");
      return { before: before(), source, after: checksOf(part) };
    };
    return editor(name, shown(part, blank(part)), { request });
  }

  const beforeA = () => [
    ["the imports", sourceOf(sheet.cells.find((cell) => cell.id === "imports"))],
  ];
  const beforeB = () => [...beforeA(), ["part (a)", a.input.value], ["your id", idLine()]];
  const beforeC = () => [...beforeB(), ["part (b)", b.input.value]];
  const a = partEditor("graded-code", "Part (a)", beforeA);
  const b = partEditor("graded-answer", "Part (b)", beforeB);
  const c = partEditor("graded-words-code", "Part (c): code", beforeC);
  const words = keptField("Part (c): your explanation", make("textarea", { className: "prose" }));
  const boxes = {
    "graded-code": a,
    "graded-answer": b,
    "graded-words-code": c,
    "graded-words": words,
  };

  const isTouched = (part) =>
    ![shown(part, blank(part)), ""].includes(boxes[part].input.value.trim());

  /** The reverse of `shown`. */
  function written(part, text) {
    if (!text.trim()) return blank(part);
    if (part === "graded-words") return asTyped(text);
    return part === "graded-answer" ? idLine() + text : text;
  }

  function advice() {
    const needed = {
      "your id": typedId(),
      "part (a)": isTouched("graded-code"),
      "part (b)": isTouched("graded-answer"),
      "the explanation of part (c)": isTouched("graded-words"),
    };
    const clean = {
      "(a)": a.hasRunCleanly(),
      "(b)": b.hasRunCleanly(),
      "(c)": c.hasRunCleanly() || !isTouched("graded-words-code"),
    };
    const [missing, untried] = [needed, clean].map((each) =>
      Object.keys(each)
        .filter((name) => !each[name])
        .join(", "),
    );
    if (missing) return `It still lacks ${missing}.`;
    if (untried) return `Before you hand it in, press Run in ${untried}, and see that all is well.`;
    return "Hand that file in.";
  }

  function handIn() {
    const notebook = structuredClone(sheet);
    for (const [part, { input }] of Object.entries(boxes)) {
      cellIn(notebook, part).source = written(part, input.value);
    }
    download(script.dataset.name, JSON.stringify(notebook, null, 1));
    status.say(`Downloaded as ${script.dataset.name}. ${advice()}`);
  }

  /** The text of each part in a reader's notebook, or null if it is not of this assignment. */
  async function partsIn(file) {
    try {
      const notebook = JSON.parse(file.size > LARGEST_FILE ? "" : await file.text());
      const sources = Object.keys(boxes).map((part) => [part, sourceOf(cellIn(notebook, part))]);
      const test = (each) => sourceOf(cellIn(each, "graded-code-test")); // which names the function
      return test(notebook) === test(sheet) ? Object.fromEntries(sources) : null;
    } catch {
      return null;
    }
  }

  async function open(file) {
    const parts = await partsIn(file);
    if (!parts) return status.say(`${file.name} is not a notebook of this assignment.`);
    const hasWork = Object.keys(boxes).some(isTouched);
    if (hasWork && !confirm(`Replace what you have written here by ${file.name}?`)) return;
    for (const [part, source] of Object.entries(parts)) boxes[part].write(shown(part, source));
    const found = parts["graded-answer"].match(ID_LINE)?.[2];
    if (found && found !== placeholder) id.write(found);
    status.say(`Opened ${file.name}.`);
  }

  const panel = (...children) => make("div", { className: "live" }, ...children);
  const files = row(
    button("Download your notebook", handIn),
    fileButton("Open a notebook", open, ".ipynb"),
  );
  for (const stale of section.querySelectorAll(".cell_output")) stale.remove();
  section.querySelector("p").after(panel(make("p", {}, HOW), id.element));
  section.querySelector(".tag_graded-code").replaceWith(a.element);
  section.querySelector(".tag_graded-answer").replaceWith(b.element);
  section.append(c.element, panel(words.element), panel(files, status.element));
}
