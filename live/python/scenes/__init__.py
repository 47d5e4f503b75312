"""The playground's simulations. Each runs the very lines that it offers the reader to take home."""

from collections.abc import Callable
from typing import Any

from scenes import cities
from scenes.ising import Ising
from scenes.scene import Refusal, Scene
from scenes.tour import Tour
from scenes.wells import Wells

SCENES: dict[str, Callable[..., Scene]] = {"wells": Wells, "tour": Tour, "ising": Ising}
running: dict[str, Scene] = {}


def begin(scene: str, checkpoint: str | None = None, **options: Any) -> None:
    running[scene] = SCENES[scene](**options)
    if checkpoint:
        running[scene].restore(checkpoint)


def advance(scene: str, steps: int, temperature: float | None = None) -> dict[str, Any]:
    return running[scene].advance(steps, temperature)


TASKS: dict[str, Callable[..., Any]] = {
    "begin": begin,
    "advance": advance,
    "places": cities.places,
    "table": cities.table,
}


def answer(task: str, **details: Any) -> dict[str, Any]:
    """What the page calls: the task's value, or else a sentence for the reader."""
    try:
        return {"value": TASKS[task](**details)}
    except Refusal as refusal:
        return {"refusal": str(refusal)}
