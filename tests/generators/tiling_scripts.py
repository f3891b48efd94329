"""Random scripts for the payloads of `payloads.py`. They grow step by step, and a step that is refused is left out.

To add a kind of step, write a method that gives its text and the handles valid after it, and list it in `STEPS`.
"""

from itertools import pairwise
from typing import NamedTuple

import payload_ir
from interpreter import TransformError, apply

ANY = "!transform.any_op"


class Handle(NamedTuple):
    name: str
    loops: int = 0
    reductions: tuple = ()
    is_loop: bool = False


def signature(operands, results):
    produced = ANY if results == 1 else f"({', '.join([ANY] * results)})"
    return f" : ({', '.join([ANY] * operands)}) -> {produced}"


class Schedule:
    """`module` is the payload after the steps so far."""

    def __init__(self, random, payload):
        self.random, self.payload = random, payload
        self.module = payload_ir.parse(payload.text)
        self.handles = [Handle(f"%op{each.id}", each.loops, each.reductions) for each in payload.targets]
        self.lines = [
            f"%op{each.id} = transform.structured.match attributes {{id = {each.id}}} in %root{signature(1, 1)}"
            for each in payload.targets
        ]
        self.applied, self.refused = [], []

    @property
    def text(self):
        head = f"transform.named_sequence @__transform_main(%root: {ANY}) {{"
        body = "\n    ".join([head, *self.lines, "transform.yield"])
        return f"module attributes {{transform.with_named_sequence}} {{\n  {body}\n  }}\n}}\n"

    def grow(self, step):
        """Anything but a refusal by the script's own line is a fault, and is raised."""
        if (proposal := step(self)) is None:
            return
        line, handles = proposal
        self.lines.append(line)
        module = payload_ir.parse(self.payload.text)
        try:
            apply(module, self.text)
        except TransformError as error:
            reasons = [each.message for each in error.diagnostics if "<script>" in str(each.location)]
            if not reasons or any(" raised " in reason for reason in reasons):
                raise
            self.refused.append(f"{step.__name__}: {reasons[0]}")
            self.lines.pop()
        else:
            self.module, self.handles = module, handles
            self.applied.append(step.__name__)

    # Parts

    def target(self, wanted=lambda handle: True):
        """Mostly the last op, which has the most producers."""
        ops = [handle for handle in self.handles if not handle.is_loop and wanted(handle)]
        return ops and (ops[-1] if self.random.random() < 0.6 else self.random.choice(ops))

    def producer(self):
        """Mostly the untouched op that comes last before one that has been transformed."""
        ops = [handle for handle in self.handles if not handle.is_loop]
        before = [op for op, after in pairwise(ops) if "#" not in op.name and "#" in after.name]
        return before[-1] if before and self.random.random() < 0.7 else self.target(lambda op: "#" not in op.name)

    def sizes(self, target, among=None):
        among = range(target.loops) if among is None else among
        sizes = [self.random.choice([0, 1, 2, 3, 4, 5]) * (loop in among) for loop in range(target.loops)]
        sizes[self.random.choice(among)] = self.random.randint(1, 4)
        return sizes

    def order(self, target):
        return self.random.sample(range(target.loops), target.loops)

    def step(self, target, text, results, loops=(), tiled=0, operands=1):
        """Result `tiled` takes the target's place, and the results `loops` are new loops."""
        name = f"%s{len(self.lines)}"
        handles = [target._replace(name=f"{name}#{tiled}") if each is target else each for each in self.handles]
        handles += [Handle(f"{name}#{loop}", is_loop=True) for loop in loops]
        return f"{name}:{results} = transform.structured.{text}{signature(operands, results)}", handles

    # Kinds of step

    def tile_using_for(self):
        sizes = self.sizes(target := self.target())
        count = sum(map(bool, sizes))
        text = f"tile_using_for {target.name} tile_sizes {sizes} interchange = {self.order(target)}"
        return self.step(target, text, 1 + count, range(1, 1 + count))

    def tile_using_forall(self):
        target = self.target()
        parallel = [loop for loop in range(target.loops) if loop not in target.reductions]
        sizes = self.sizes(target, parallel if parallel and self.random.random() < 0.9 else None)
        text = f"tile_using_forall {target.name} {self.random.choice(['tile_sizes', 'num_threads'])} {sizes}"
        return self.step(target, text, 2, [1])

    def fuse(self):
        sizes = self.sizes(target := self.target())
        flags = [flag for flag in ("apply_cleanup", "use_forall") if self.random.random() < 0.4]
        count = 1 if "use_forall" in flags else sum(map(bool, sizes))
        text = f"fuse {target.name} tile_sizes {sizes} interchange {self.order(target)} {{{', '.join(flags)}}}"
        return self.step(target, text, 1 + count, range(1, 1 + count))

    def fuse_into_containing_op(self):
        loops, producer = [each for each in self.handles if each.is_loop], self.producer()
        if not (loops and producer):
            return None
        loop = loops[0] if self.random.random() < 0.6 else self.random.choice(loops)
        return self.step(producer, f"fuse_into_containing_op {producer.name} into {loop.name}", 2, operands=2)

    def tile_reduction(self):
        if not (target := self.target(lambda each: each.reductions)):
            return None
        kind, amounts = self.random.choice([("for", "tile_sizes"), ("forall", "tile_sizes"), ("forall", "num_threads")])
        text = f"tile_reduction_using_{kind} {target.name} by {amounts} = {self.sizes(target, target.reductions)}"
        return self.step(target, text, 4, [3], tiled=1)

    def split(self):
        target = self.target()
        size, loop = self.random.randint(1, 4), self.random.randrange(target.loops)
        text = f"split {target.name} after {size} {{dimension = {loop}}}"
        line, handles = self.step(target, text, 1)
        return line.replace(signature(1, 1), f" : {ANY}"), handles

    def scalarize(self):
        return self.step(target := self.target(), f"scalarize {target.name}", 1)

    def tidy(self):
        patterns = self.random.choice(["canonicalization", "linalg.tiling_canonicalization"])
        name = f"%s{len(self.lines)}"
        find = f'{name} = transform.structured.match ops{{["func.func"]}} in %root{signature(1, 1)}'
        return (
            f"{find}\n    transform.apply_patterns to {name} {{ transform.apply_patterns.{patterns} }} : {ANY}",
            self.handles,
        )


TILINGS = [
    Schedule.tile_using_for,
    Schedule.tile_using_forall,
    Schedule.tile_using_forall,
    Schedule.fuse,
    Schedule.tile_reduction,
]
STEPS = [*TILINGS, *[Schedule.fuse_into_containing_op] * 6, Schedule.split, Schedule.scalarize, Schedule.tidy]


def random_schedule(random, payload):
    schedule = Schedule(random, payload)
    schedule.grow(random.choice(TILINGS))
    for _ in range(random.randint(0, 4)):
        schedule.grow(random.choice(STEPS))
    return schedule
