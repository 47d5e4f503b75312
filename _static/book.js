// Sliders for the explorers, and small aids for narrow screens. The pages read well without it.
(() => {
  "use strict";

  const FRAME_MILLISECONDS = 450;
  const SMALLEST_EQUATION = 0.6; // of its natural size

  const make = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

  function explore(box, number) {
    const { controls, readings } = JSON.parse(box.dataset.frames);
    const picture = box.parentElement.querySelector("img.explorer-picture");
    const reading = make("p", { className: "explorer-reading" });
    reading.setAttribute("aria-live", "polite");
    const link = linkToItself(picture);
    link.after(reading);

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
      link.href = picture.currentSrc;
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

  // On a phone a figure's labels are small, so a tap opens it at its full size.
  function linkToItself(picture) {
    const link = make("a", { href: picture.src, className: "figure-link" });
    picture.replaceWith(link);
    link.append(picture);
    return link;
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
    document.querySelectorAll(".explorer").forEach(explore);
    document.querySelectorAll("img.figure-picture").forEach(linkToItself);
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
})();
