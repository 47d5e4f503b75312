"""What the simulations share: a run in stages, its checkpoint, and the program that repeats it."""

import json
import textwrap
from typing import Any

import numpy as np

IMPORTS = "import numpy as np\n\nimport mcsupport as mc\n\n"


class Refusal(Exception):
    """Says what is wrong with the reader's input, in a sentence that the page can show."""


class Scene:
    """A program of three parts: a set-up, a loop over stages, and a line that prints.

    Every view of it holds a checkpoint, from which a new Scene with the same options goes on.
    """

    STAGE: str  # the body of the loop
    STATE: tuple[str, ...]  # the variables that one stage hands to the next
    GENERATORS: tuple[str, ...] = ("rng",)
    RESULT: str  # an expression to print, by which the run at home can be compared

    def __init__(self, set_up: str, notes: dict[str, Any]) -> None:
        """``notes`` are plain data that the page needs, and the program does not."""
        self.set_up, self.notes, self.scope = set_up, notes, dict[str, Any]()
        self.code = compile(self.STAGE, "<stage>", "exec")
        exec(set_up, self.scope)

    def advance(self, steps: int, temperature: Any) -> dict[str, Any]:
        """Go on, and return what to show. ``steps`` is about as many as fit in a frame."""
        raise NotImplementedError

    def run_stage(self, **variables: float) -> None:
        self.scope.update(variables)
        exec(self.code, self.scope)

    def view(self, loop: str) -> dict[str, Any]:
        """The result so far, the checkpoint, and the whole program, given the head of its loop."""
        body = textwrap.indent(self.STAGE, "    ")
        state = {name: np.asarray(self.scope[name]).tolist() for name in self.STATE}
        generators = {name: self.scope[name].bit_generator.state for name in self.GENERATORS}
        return {
            "result": eval(f"({self.RESULT})", self.scope),
            "recipe": f"{self.set_up}\n{loop}\n{body}print({self.RESULT})\n",
            # As text, since JavaScript would round a generator's large integers.
            "checkpoint": json.dumps([self.notes, state, generators], separators=(",", ":")),
        }

    def restore(self, checkpoint: str) -> None:
        self.notes, state, generators = json.loads(checkpoint)
        for name, value in state.items():
            self.scope[name] = np.array(value) if type(self.scope[name]) is np.ndarray else value
        for name, value in generators.items():
            self.scope[name].bit_generator.state = value


class OneChain(Scene):
    """A chain whose temperature may change as it runs."""

    def __init__(self, set_up: str, **notes: Any) -> None:
        super().__init__(set_up, notes | {"stages": []})

    @property
    def steps_taken(self) -> int:
        return sum(steps for _, steps in self.notes["stages"])

    def advance(self, steps: int, temperature: Any) -> dict[str, Any]:
        self.run_stage(T=temperature, steps=steps)
        stages = self.notes["stages"]
        # Two runs that share their generator are the same as one of both their lengths.
        if stages and stages[-1][0] == temperature:
            steps += stages.pop()[1]
        stages.append([temperature, steps])
        listing = textwrap.fill(f"stages = {[*map(tuple, stages)]}", 80, subsequent_indent="    ")
        view = self.view(f"{listing}\nfor T, steps in stages:")
        return view | {"temperature": temperature, "steps": self.steps_taken}
