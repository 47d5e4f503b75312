// Sliders for the explorers, and small aids for narrow screens and for a site on disk.
// The pages read well without it.
(() => {
  "use strict";

  const FRAME_MILLISECONDS = 450;
  const SMALLEST_EQUATION = 0.6; // of its natural size
  const NUMBER = /[-−+]?\d+([.,]\d+)*(e[-+]?\d+)?( (%|[mnµ]?s|min|[kMG]i?B)(?!\w))?/.source;
  const VALUE = new RegExp(`${NUMBER}( (±|×|to|of) ${NUMBER})*`, "g");

  const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

  function explore(box, number) {
    const { controls, readings } = JSON.parse(box.dataset.frames);
    const picture = box.parentElement.querySelector("img.explorer-picture");
    const reading = make("p", { className: "explorer-reading" });
    reading.setAttribute("aria-live", "polite");
    picture.closest(".enlarger").after(reading);

    const sliders = [];
    const key = () => sliders.map((slider) => slider.value).join("-");
    const label = () =>
      sliders.forEach((slider, k) => {
        const words = controls[k].options[slider.value];
        slider.setAttribute("aria-valuetext", words);
        slider.nextElementSibling.textContent = words;
      });
    // On a slow link the old picture stays a while, and its sentence must stay with it.
    const show = () => {
      label();
      picture.classList.add("is-loading");
      picture.src = `${box.dataset.folder}/${key()}.webp`;
    };
    picture.addEventListener("load", () => {
      const shown = picture.currentSrc.match(/([\d-]+)\.webp$/)?.[1];
      if (shown) reading.textContent = readings[shown];
      picture.classList.toggle("is-loading", Boolean(shown) && shown !== key());
    });
    picture.addEventListener("error", () => {
      reading.textContent = "This picture did not arrive. Move a slider to try again.";
    });

    controls.forEach((control, k) => {
      const id = `explorer-${number}-slider-${k}`;
      const slider = make("input", { id, type: "range", max: control.options.length - 1 });
      slider.autocomplete = "off"; // or Back would restore the slider, and not the picture
      slider.value = control.first;
      slider.addEventListener("input", show);
      sliders.push(slider);
      const button = control.plays ? playButton(slider, picture, reading, show) : make("span");
      box.append(make("label", { htmlFor: id, textContent: control.label }), slider);
      box.append(make("span", { className: "explorer-value" }), button);
    });
    label();
    reading.textContent = readings[key()];
  }

  function playButton(slider, picture, reading, show) {
    const button = make("button", { type: "button", textContent: "Play" });
    let timer = null;
    const pause = () => {
      clearInterval(timer);
      timer = null;
      button.textContent = "Play";
      reading.setAttribute("aria-live", "polite");
    };
    const step = () => {
      if (!picture.complete) return; // on a slow connection, wait for the frame
      slider.stepUp();
      show();
      if (slider.value === slider.max) pause();
    };
    button.addEventListener("click", () => {
      if (timer) return pause();
      if (slider.value === slider.max) slider.value = 0;
      button.textContent = "Pause";
      reading.setAttribute("aria-live", "off");
      show();
      timer = setInterval(step, FRAME_MILLISECONDS);
    });
    slider.addEventListener("input", pause);
    return button;
  }

  // On a phone a figure's labels are small. A tap gives it its full size, in a window that scrolls
  // sideways. It stays in the page, beside its caption and its sliders.
  function offerToEnlarge(picture) {
    const [box, pane] = [make("div", { className: "enlarger" }), make("div")];
    const button = make("button", { type: "button", textContent: "Enlarge" });
    picture.replaceWith(box);
    pane.append(picture);
    box.append(pane, button);
    const toggle = (share) => {
      const isLarge = box.classList.toggle("is-large");
      button.textContent = isLarge ? "Shrink" : "Enlarge";
      pane.tabIndex = isLarge ? 0 : -1;
      pane.scrollLeft = share * (pane.scrollWidth - pane.clientWidth); // what was tapped stays put
    };
    picture.addEventListener("click", (event) => toggle(event.offsetX / picture.width));
    button.addEventListener("click", () => toggle(0));
  }

  // A value such as "0.51 ± 0.02" stays on one line, and the table scrolls if it must.
  function keepValuesWhole(table) {
    const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter((each) => !each.parentElement.closest(".math"))) {
      for (const value of [...text.data.matchAll(VALUE)].reverse()) {
        const range = new Range();
        range.setStart(text, value.index);
        range.setEnd(text, value.index + value[0].length);
        range.surroundContents(make("span", { className: "value" }));
      }
    }
  }

  // The theme's drawers stay open over the text when a link leads within the page.
  function closeDrawer(event) {
    event.target.closest("a[href]")?.closest("dialog")?.close();
  }

  // From disk a browser ignores `download`, and would show a notebook as raw JSON.
  function sayWhereFileIs(event) {
    const link = event.target.closest("a[download]");
    if (link?.protocol !== "file:") return;
    event.preventDefault();
    const path = decodeURIComponent(link.pathname).replace(/^\/(?=\w:)/, ""); // as in /C:/book
    const note = make("p", { className: "file-note", role: "alert" });
    note.append("This file is already on your disk: ", make("code", { textContent: path }));
    document.querySelector(".file-note")?.remove();
    (link.closest("p") ?? link).after(note);
  }

  function fitEquations() {
    for (const box of document.querySelectorAll("div.math")) {
      box.style.fontSize = "";
      for (let size = 0.95; box.scrollWidth > box.clientWidth + 1; size -= 0.05) {
        if (size < SMALLEST_EQUATION) break;
        box.style.fontSize = `${size}em`;
      }
    }
  }

  // What scrolls by itself must be within reach of the keyboard.
  function focusScrollers() {
    for (const box of document.querySelectorAll("article :is(pre, .text_html, div.math)")) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  }

  function fit() {
    fitEquations();
    focusScrollers();
  }

  document.addEventListener("DOMContentLoaded", () => {
    document.querySelectorAll(".cell_output img").forEach(offerToEnlarge);
    document.querySelectorAll(".explorer").forEach(explore);
    document.querySelectorAll("article table").forEach(keepValuesWhole);
    // MyST-NB names a fold "Toggle hidden content", so voice control can't find it by its words.
    for (const fold of document.querySelectorAll("details.hide > summary")) {
      fold.removeAttribute("aria-label");
    }
  });
  window.addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    fit();
    document.documentElement.dataset.ready = "true";
  });
  window.addEventListener("resize", fit);
  document.addEventListener("click", closeDrawer);
  document.addEventListener("click", sayWhereFileIs);
})();
