"""A script that grows step by step. Each step looks at the payload as it is, and picks its target."""

from collections import Counter

import payload_ir
from interpreter import Session, TransformError
from payload_ir.analysis.indices.bounds import Size, upper_bound
from payload_ir.dialects import func, linalg, tensor
from payload_ir.ir.types import DYNAMIC
from transform_ops import Silenceable


class NoTarget(Exception):
    """The payload has nothing for a kind of step to work on."""


class Schedule:
    """`applied` counts steps, and `refused` counts pairs of a step and the reason."""

    def __init__(self, random, text, *, for_runner=False):
        self.random, self.session = random, Session(payload_ir.parse(text))
        self.module, self.root = self.session.module, self.session.root
        self.applied, self.refused = Counter(), Counter()
        self.for_runner = for_runner
        """Whether steps should keep to what MLIR can compile."""

    @property
    def function(self):
        return next(op for op in self.module.walk(func.Func) if op.sym_name == "f")

    def grow(self, step):
        """Gives whether the step had a target. Raises on any failure but a refusal."""
        start = self.session.checkpoint()
        try:
            step(self)
        except NoTarget:
            self.session.rollback(start)
            return False
        except TransformError as error:
            if not isinstance(error.__context__, Silenceable):
                raise
            self.session.rollback(start)
            self.refused[step, error.diagnostics[0].message] += 1
        else:
            payload_ir.verify(self.module)
            self.applied[step] += 1
        return True

    # What steps are written with

    def pick(self, kind, wanted=lambda op: True):
        """Often the last one, which has the most producers."""
        ops = [op for op in self.function.walk() if isinstance(op, kind) and wanted(op)]
        if not ops:
            raise NoTarget
        return ops[-1] if self.chance(0.3) else self.random.choice(ops)

    def structured(self, wanted=lambda op: True):
        return self.pick(linalg.Structured, lambda op: op.num_loops and wanted(op))

    def tileable(self):
        """An op, its number of loops, and its parallel loops."""
        op = self.pick(linalg.Structured | linalg.Relayout | tensor.Pad, loop_count)
        return op, loop_count(op), op.parallel_dims if isinstance(op, linalg.Structured) else range(loop_count(op))

    def handle(self, op):
        if op is self.module:
            return self.root
        matched = self.session.apply("structured.match", self.root, ops=[op.name])
        if len(ops := matched.ops) == 1:
            return matched
        return self.session.apply("split_handle", matched, results=len(ops))[ops.index(op)]

    def apply(self, name, *ops, **fields):
        return self.session.apply(name, *map(self.handle, ops), **fields)

    def lower(self, relayout):
        self.apply(f"structured.lower_{relayout.name.removeprefix('linalg.')}", relayout)

    def on_function(self, name, **fields):
        self.apply(name, self.function, **fields)

    def chance(self, odds=0.5):
        return self.random.random() < odds

    def flags(self, *names, odds=0.3):
        return {name: True for name in names if self.chance(odds)}

    def sizes(self, count, among):
        if not among:
            raise NoTarget
        sizes = [self.random.choice([0, 0, 1, 2, 3, 4, 5]) * (loop in among) for loop in range(count)]
        sizes[self.random.choice(among)] = self.random.randint(1, 4)
        return sizes

    def order(self, count):
        return self.random.sample(range(count), count)


def loop_count(op):
    if isinstance(op, linalg.Structured):
        return op.num_loops
    return len((op.operands[0] if isinstance(op, linalg.Pack) else op.results[0]).type.shape)


def loop_bounds(op):
    """For each loop a number that its range never exceeds, or None."""
    if isinstance(op, tensor.Pad):
        return [upper_bound(Size(op.results[0], dim)) for dim in range(loop_count(op))]
    return [
        extent if extent != DYNAMIC else next((upper_bound(Size(*each)) for each in op.dims_spanned_by(loop)), None)
        for loop, extent in enumerate(op.static_loop_ranges)
    ]
