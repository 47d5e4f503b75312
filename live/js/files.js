// Files to and from the reader's own machine. Nothing is sent anywhere.
import { make } from "./controls.js";

export function download(name, text) {
  const file = new Blob([text], { type: "application/octet-stream" }); // or a browser adds ".txt"
  make("a", { href: URL.createObjectURL(file), download: name }).click();
}

/** A button that asks for a file. The same file can be chosen again, once it has been corrected. */
export function fileButton(text, onChosen, accept = "") {
  const chooser = make("input", { type: "file", accept, hidden: true, ariaLabel: text });
  chooser.addEventListener("change", async () => {
    if (chooser.files[0]) await onChosen(chooser.files[0]);
    chooser.value = "";
  });
  const opener = make("button", { type: "button", onclick: () => chooser.click() }, text);
  return make("span", {}, opener, chooser);
}
