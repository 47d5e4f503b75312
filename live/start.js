// Written into each page, so that it can speak even if no other script arrives.
{
  const explain = (text) => {
    for (const place of document.querySelectorAll(
      ".tag_exercise, .tag_graded-code, div[data-live]",
    )) {
      const note = document.createElement("p");
      place.after(Object.assign(note, { className: "live-note", textContent: text }));
    }
  };
  const main = document.currentScript.dataset.main;
  document.addEventListener("DOMContentLoaded", async () => {
    if (location.protocol === "file:") {
      return explain(
        "A browser runs no Python from a disk. To run this in the page, open the book with: " +
          "make serve, or with python -m http.server in the site's folder.",
      );
    }
    try {
      await import(main);
    } catch (error) {
      explain(`This can't run, perhaps since the site has changed: reload the page. (${error})`);
    }
  });
}
