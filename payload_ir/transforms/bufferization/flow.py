"""Where the contents of tensors come from and where they go. None of this depends on what is decided in place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from payload_ir.ir.graph import Operation, OpResult, Use, Value
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.bufferization.model import MODELS, Alias, Model, UnknownModel
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.state import Summary
from payload_ir.transforms.bufferization.tensors import owner_of


class TensorFlow:
    """The `AnalysisState`, which asks the model of each op. It caches, so make a new one after changing the IR."""

    def __init__(self, options: Options, summaries: dict[Operation, Summary] | None = None) -> None:
        self.options = options
        self.summaries = {} if summaries is None else summaries
        self.symbols = Symbols()
        self._models: dict[Operation, Model[Any]] = {}
        self._is_read: dict[Value, bool] = {}
        self._is_definition: dict[Value, bool] = {}
        self._origins: dict[Value, list[Value]] = {}

    def model(self, op: Operation) -> Model[Any]:
        if (model := self._models.get(op)) is None:
            kind = MODELS.get(op) if self.options.allows(op) else None
            model = self._models[op] = (kind or UnknownModel)(op, self)
        return model

    def is_bufferizable(self, op: Operation) -> bool:
        return not isinstance(self.model(op), UnknownModel)

    def involves_tensors(self, op: Operation) -> bool:
        return self.model(op).involves_tensors

    def reads(self, use: Use) -> bool:
        return self.model(use.op).reads(use)

    def writes(self, use: Use) -> bool:
        return self.model(use.op).writes(use)

    def aliases(self, use: Use) -> Sequence[Alias]:
        return self.model(use.op).aliases(use)

    def sources(self, value: Value) -> Sequence[Alias]:
        return self.model(owner_of(value)).sources(value)

    def is_writable(self, value: Value) -> bool:
        return self.model(owner_of(value)).is_writable(value)

    # Forwards

    def needs_contents(self, use: Use) -> bool:
        """Whether the op reads the operand, or hands it on unchanged to one that does."""
        return self.reads(use) or (not self.writes(use) and any(self.is_read(a.value) for a in self.aliases(use)))

    def is_read(self, value: Value) -> bool:
        """Whether some use needs the contents."""
        known = self._is_read
        if value in known:
            return known[value]
        seen, path = {value}, [(value, self._handed_on(value))]
        while path:
            for following in path[-1][1]:
                if following is None or known.get(following):
                    known.update((step, True) for step, _ in path)
                    return True
                if following not in seen and following not in known:
                    seen.add(following)
                    path.append((following, self._handed_on(following)))
                    break
            else:
                path.pop()
        known.update(dict.fromkeys(seen, False))
        return False

    def _handed_on(self, value: Value) -> Iterator[Value | None]:
        """The values that get the same contents, and None for a use that reads them."""
        for use in value.uses:
            if self.reads(use):
                yield None
            elif not self.writes(use):
                yield from (alias.value for alias in self.aliases(use))

    # Backwards

    def is_definition(self, value: Value) -> bool:
        """Whether the value gets its contents where it is defined. A block argument does."""
        if (known := self._is_definition.get(value)) is None:
            known = not isinstance(value, OpResult) or self.model(value.op).defines(value)
            self._is_definition[value] = known
        return known

    def origins(self, value: Value) -> list[Value]:
        """The nearest definitions that the value may stem from, and the allocations that leave it undefined."""
        known = self._origins
        if value not in known:
            ends = self.trace(value, lambda earlier: earlier in known or self.is_definition(earlier))
            known[value] = list(dict.fromkeys(origin for end in ends for origin in known.get(end, (end,))))
        return known[value]

    def definitions(self, value: Value) -> list[Value]:
        """The values that give this one its contents (MLIR's `findDefinitions`). Without any, they are undefined."""
        return [origin for origin in self.origins(value) if self.is_definition(origin)]

    def trace(
        self, value: Value, stop: Callable[[Value], bool], follow: Callable[[Alias], bool] = lambda _: True
    ) -> Iterator[Value]:
        """Walks from a value to the operands that it may alias, and on from those; gives where each path ends.

        A path ends at a value for which `stop` holds, that aliases no operand, or that has a step not to `follow`.
        """
        seen, pending = {value}, [value]
        while pending:
            current = pending.pop()
            sources = () if stop(current) else self.sources(current)
            steps = [alias.use.value for alias in sources if follow(alias)]
            if not sources or len(steps) < len(sources):
                yield current
            pending += [step for step in dict.fromkeys(reversed(steps)) if step not in seen]
            seen.update(steps)
