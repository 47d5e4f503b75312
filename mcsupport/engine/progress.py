"""A progress bar that appears only once a run has proved to be long."""

import math
import os
import sys
from contextvars import ContextVar
from typing import Any

DELAY_SECONDS = 2
LAYOUT = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left{postfix}"

#: True within ``mc.repeat``, where the bars of many runs would collide.
in_batch = ContextVar("in_batch", default=False)


def is_wanted(progress: bool | None) -> bool:
    """Whether the user may be told how things are going."""
    return not os.environ.get("TQDM_DISABLE") if progress is None else progress


def share_done(elapsed: float, left: float) -> float:
    """By the clock. A run may overstay its seconds, so that less than none are left."""
    return elapsed / (elapsed + left) if left > 0 else 1


class Progress:
    """``wanted=None`` shows it in a terminal or a notebook, unless TQDM_DISABLE is set."""

    def __init__(self, wanted: bool | None) -> None:
        self.wanted = wanted if is_wanted(wanted) and not in_batch.get() else False
        self.bar: Any = None
        self.task = ""

    def show(
        self, elapsed: float, task: str, done: float | None, note: str, left: float = math.inf
    ) -> None:
        """``done`` is the share of the task that is done, or None if that is not known.

        By default the seconds that are ``left`` are judged from how fast that share grows.
        """
        if self.wanted is False or (self.wanted is None and elapsed < DELAY_SECONDS):
            return
        try:
            from tqdm import tqdm
        except ModuleNotFoundError:  # as in a browser, which has only numpy
            self.wanted = False
            return
        layout = "{desc}{postfix}" if done is None else LAYOUT
        if left < math.inf:
            layout = layout.replace("{remaining}", tqdm.format_interval(max(left, 0)))
        if task != self.task:
            # Text even there, since a widget leaves an error behind in a saved notebook.
            in_notebook = "ipykernel" in sys.modules
            self.close()
            self.task, self.bar = (
                task,
                tqdm(
                    desc=task,
                    total=1,
                    initial=done or 0,
                    bar_format=layout,
                    leave=False,
                    miniters=0,
                    disable=False if self.wanted or in_notebook else None,
                    file=sys.stdout if in_notebook else None,
                ),
            )
        self.bar.bar_format = layout
        self.bar.set_postfix_str(note, refresh=False)
        self.bar.update(max((done or 0) - self.bar.n, 0))  # if an estimate grows, the bar waits

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        self.bar, self.task = None, ""
