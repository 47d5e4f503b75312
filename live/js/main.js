// Brings each live part of the page to life. Python is not loaded until one is run.
import { assignment } from "./assignment.js";
import { ising } from "./ising.js";
import { exercise, ownProblem } from "./practice.js";
import { tour } from "./tour.js";
import { wells } from "./wells.js";

const PARTS = { wells, tour, ising, "own-problem": ownProblem, assignment };

document.querySelectorAll(".tag_exercise").forEach(exercise);
for (const box of document.querySelectorAll("[data-live]")) PARTS[box.dataset.live](box);
