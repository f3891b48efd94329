"""Values, operations, blocks and regions.

The methods here that change the graph tell no one. They are for building IR that is not yet part of a module;
after that, every change goes through a `Rewriter`. Their steps are ordered so that an edit can be undone from
wherever an interrupt cut it short.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple, Self, TypeVar, overload

from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import UNKNOWN, Location
from payload_ir.ir.terms import Attribute, Type

_Op = TypeVar("_Op", bound="Operation")
_Type = TypeVar("_Type", bound=Type)

_RANK_GAP = 1 << 24


class Use(NamedTuple):
    """One operand of one op."""

    op: Operation
    position: int

    @property
    def value(self) -> Value:
        return self.op.operands[self.position]


class Value:
    __slots__ = ("_users", "position", "producer", "type")

    producer: Operation | None
    """The op that has this value as a result."""

    def __init__(self, type: Type, position: int = 0) -> None:
        self.type = type
        self.position = position
        self.producer = None
        self._users: dict[Operation, None] = {}

    @property
    def block(self) -> Block | None:
        """The block in which the value is defined."""
        return None

    @property
    def definer(self) -> Operation | None:
        """The op that has the value as a result, or as an argument of one of its blocks."""
        return self.producer or (self.block.parent if self.block else None)

    @property
    def location(self) -> Location:
        return UNKNOWN

    @property
    def users(self) -> list[Operation]:
        """Each using op once, oldest use first. An op starts to use its operands when it joins a block."""
        return list(self._users)

    @property
    def uses(self) -> list[Use]:
        return [Use(op, i) for op in self._users for i, operand in enumerate(op.operands) if operand is self]

    @property
    def user_count(self) -> int:
        """How many ops use it, in constant time."""
        return len(self._users)

    @property
    def is_used(self) -> bool:
        return bool(self._users)

    @property
    def has_one_use(self) -> bool:
        return len(self._users) == 1 and len(self.uses) == 1

    def type_as(self, kind: type[_Type]) -> _Type:
        """The type, where the verifier has already ensured its kind."""
        assert isinstance(self.type, kind), f"{self.type} is no {kind.__name__}"
        return self.type


class OpResult(Value):
    __slots__ = ()

    producer: Operation

    def __init__(self, type: Type, position: int, op: Operation) -> None:
        self.type = type
        self.position = position
        self.producer = op
        self._users = {}

    @property
    def op(self) -> Operation:
        return self.producer

    @property
    def block(self) -> Block | None:
        return self.producer.block

    @property
    def location(self) -> Location:
        return self.producer.location

    def __repr__(self) -> str:
        return f"<result #{self.position} of {self.op!r}>"


class BlockArgument(Value):
    __slots__ = ("_location", "owner")

    def __init__(self, type: Type, position: int, owner: Block, location: Location | None = None) -> None:
        """Without a location it has that of the op around it."""
        self.type = type
        self.position = position
        self.producer = None
        self._users = {}
        self.owner = owner
        self._location = location

    @property
    def block(self) -> Block:
        return self.owner

    @property
    def location(self) -> Location:
        if self._location is not None:
            return self._location
        return parent.location if (parent := self.owner.parent) else UNKNOWN

    def __repr__(self) -> str:
        return f"<argument #{self.position} in {self.owner.parent!r}>"


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple([value.type for value in values]) if values else ()


class Operation:
    """Any op, declared or not. `attributes` holds both its properties and its discardable attributes."""

    __slots__ = (
        *("operands", "results", "attributes", "regions", "successors", "location"),
        *("block", "previous", "next", "_rank", "erased"),
    )

    operands: tuple[Value, ...]
    results: tuple[OpResult, ...]
    attributes: dict[str, Attribute]
    regions: tuple[Region, ...]
    successors: tuple[Block, ...]
    location: Location
    block: Block | None
    previous: Operation | None
    next: Operation | None
    _rank: int
    erased: bool
    """Also true of the ops inside an erased one. An erased op keeps its operands, but is no user of them."""

    name: str
    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix the ops directly inside may leave out."""

    @classmethod
    def create(
        cls,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attributes: dict[str, Attribute] | None = None,
        regions: Iterable[Region] = (),
        successors: Iterable[Block] = (),
        location: Location = UNKNOWN,
    ) -> Self:
        """Builds an op from its generic parts."""
        op = object.__new__(cls)
        op._assemble(operands, result_types, {} if attributes is None else attributes, regions, successors, location)
        return op

    def _assemble(
        self,
        operands: Iterable[Value],
        result_types: Iterable[Type],
        attributes: dict[str, Attribute],
        regions: Iterable[Region],
        successors: Iterable[Block],
        location: Location,
    ) -> None:
        self.operands = tuple(operands)
        results: list[OpResult] = []
        for type in result_types:
            results.append(OpResult(type, len(results), self))
        self.results = tuple(results)
        self.attributes = attributes
        self.regions = regions = tuple(regions)
        self.successors = tuple(successors)
        self.location = location
        self.block = self.previous = self.next = None
        self.erased = False
        for region in regions:
            assert region.op is None, "the region belongs to another op: insert the new op, then move the blocks"
            region.op = self

    def like(
        self,
        *,
        operands: Iterable[Value] | None = None,
        result_types: Iterable[Type] | None = None,
        successors: Iterable[Block] | None = None,
    ) -> Self:
        """A new op of the same kind, with the same attributes and with empty regions."""
        return self.create(
            self.operands if operands is None else operands,
            types_of(self.results) if result_types is None else result_types,
            dict(self.attributes),
            [Region() for _ in self.regions],
            self.successors if successors is None else successors,
            self.location,
        )

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def parent(self) -> Operation | None:
        block = self.block
        return None if block is None or block.region is None else block.region.op

    @property
    def root(self) -> Operation:
        op = self
        while (parent := op.parent) is not None:
            op = parent
        return op

    def ancestors(self) -> Iterator[Operation]:
        """The enclosing ops, innermost first."""
        op = self.parent
        while op is not None:
            yield op
            op = op.parent

    def enclosing(self, kind: type[_Op]) -> _Op | None:
        op = self.parent
        while op is not None and not isinstance(op, kind):
            op = op.parent
        return op

    def contains(self, other: Operation | Value) -> bool:
        """Whether an op is this one or lies inside it, or a value is defined inside it."""
        op = other if isinstance(other, Operation) else other.block and other.block.parent
        while op is not None and op is not self:
            op = op.parent
        return op is self

    def is_before(self, other: Operation) -> bool:
        """Order within one block, in constant time."""
        assert self.block is other.block is not None
        return self._rank < other._rank

    @overload
    def walk(self) -> list[Operation]: ...
    @overload
    def walk(self, kind: type[_Op]) -> list[_Op]: ...
    def walk(self, kind: type[Operation] | None = None) -> Sequence[Operation]:
        """This op and all inside it, parents first. It is a snapshot, so it is safe to edit while looping."""
        found: list[Operation] = [self]
        for region in self.regions:
            _add_parents_first(region, found)
        return found if kind is None else [op for op in found if isinstance(op, kind)]

    def walk_post_order(self) -> list[Operation]:
        """Like `walk`, with each op after those inside it."""
        found: list[Operation] = []
        for region in self.regions:
            _add_parents_last(region, found)
        return [*found, self]

    def error(self, message: str) -> DiagnosticError:
        return DiagnosticError(f"'{self.name}' op {message}", self.location)

    def relink(self, operands: Iterable[Value], successors: Iterable[Block]) -> None:
        """Points the op at other operands and successors, keeping the use lists true."""
        operands, successors = tuple(operands), tuple(successors)
        is_user = self.block is not None and not self.erased
        if is_user:
            old: set[Value | Block] = {*self.operands, *self.successors}
            for dropped in old.difference(operands, successors):
                dropped._users.pop(self, None)
        self.operands, self.successors = operands, successors
        if is_user:
            self._join_use_lists()

    def swap_operand(self, old: Value, new: Value) -> None:
        """`relink` for all uses of one value by this user, without a step for each of its other operands."""
        operands, position = list(self.operands), 0
        for _ in range(operands.count(old)):
            operands[position := operands.index(old, position)] = new
        del old._users[self]
        self.operands = tuple(operands)
        new._users[self] = None

    def set_erased(self, erased: bool) -> None:
        """Takes this op and all inside it out of the use lists, or puts them back."""
        for op in self.walk() if self.regions else (self,):
            op.erased = erased
            if erased:
                op._leave_use_lists()
            else:
                op._join_use_lists()

    def _join_use_lists(self) -> None:
        for operand in self.operands:
            operand._users[self] = None
        for successor in self.successors:
            successor._users[self] = None

    def _leave_use_lists(self) -> None:
        for operand in self.operands:
            operand._users.pop(self, None)
        for successor in self.successors:
            successor._users.pop(self, None)

    def __str__(self) -> str:
        from payload_ir.syntax.printer import print_op

        return print_op(self)

    def __repr__(self) -> str:
        return f"<{self.name} at {self.location}>"


def children_of(op: Operation) -> list[Operation]:
    """The ops directly in its regions."""
    return [child for region in op.regions for block in region.blocks for child in block.ops]


def block_arguments(op: Operation) -> list[BlockArgument]:
    """The arguments of the blocks directly in its regions."""
    return [argument for region in op.regions for block in region.blocks for argument in block.arguments]


def _add_parents_first(region: Region, found: list[Operation]) -> None:
    for block in region.blocks:
        op = block.first
        while op is not None:
            found.append(op)
            if op.regions:
                for nested in op.regions:
                    _add_parents_first(nested, found)
            op = op.next


def _add_parents_last(region: Region, found: list[Operation]) -> None:
    for block in region.blocks:
        op = block.first
        while op is not None:
            for nested in op.regions:
                _add_parents_last(nested, found)
            found.append(op)
            op = op.next


class UnregisteredOp(Operation):
    """An op of an unknown dialect. Nothing may be assumed of what it does."""

    __slots__ = ("name", "properties")

    properties: Attribute | None

    @classmethod
    def named(cls, name: str, operands: Iterable[Value] = (), result_types: Iterable[Type] = ()) -> Self:
        op = cls.create(operands, result_types)
        op.name, op.properties = name, None
        return op

    def like(
        self,
        *,
        operands: Iterable[Value] | None = None,
        result_types: Iterable[Type] | None = None,
        successors: Iterable[Block] | None = None,
    ) -> Self:
        op = super().like(operands=operands, result_types=result_types, successors=successors)
        op.name, op.properties = self.name, self.properties
        return op


class Block:
    """A list of ops. They are linked, so edits take constant time, and ranked, so order queries do too."""

    __slots__ = ("_users", "arguments", "first", "last", "region")

    def __init__(self, argument_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.arguments: tuple[BlockArgument, ...] = ()
        if argument_types:
            self.arguments = tuple([BlockArgument(type, i, self) for i, type in enumerate(argument_types)])
        self.region: Region | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None
        self._users: dict[Operation, None] = {}
        for op in ops:
            self.append(op)

    @property
    def ops(self) -> list[Operation]:
        """A snapshot, so it is safe to edit while looping."""
        ops, op = [], self.first
        while op is not None:
            ops.append(op)
            op = op.next
        return ops

    @property
    def terminator(self) -> Operation:
        assert self.last is not None, "the block is empty"
        return self.last

    @property
    def parent(self) -> Operation | None:
        return None if self.region is None else self.region.op

    @property
    def is_entry(self) -> bool:
        return self.region is not None and self.region.blocks[0] is self

    @property
    def numbers(self) -> tuple[int, int]:
        """The position of the block in its region, and of the region in its op."""
        assert self.region is not None and self.region.op is not None
        return self.region.blocks.index(self), self.region.op.regions.index(self.region)

    @property
    def successors(self) -> tuple[Block, ...]:
        return () if self.last is None else self.last.successors

    @property
    def incoming(self) -> list[tuple[Operation, int]]:
        """Each edge into the block, as a terminator and the index of its successor."""
        return [(op, i) for op in self._users for i, successor in enumerate(op.successors) if successor is self]

    @property
    def is_targeted(self) -> bool:
        """Whether any edge leads into the block."""
        return bool(self._users)

    @property
    def only_edge(self) -> tuple[Operation, int] | None:
        """The edge into the block if there is exactly one, in constant time."""
        edges = self.incoming if len(self._users) == 1 else []
        return edges[0] if len(edges) == 1 else None

    @property
    def predecessors(self) -> list[Block]:
        """One for each edge, so a block can appear twice."""
        return [op.block for op, _ in self.incoming if op.block is not None]

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op of this block that is or contains `op`."""
        found: Operation | None = op
        while found is not None and found.block is not self:
            found = found.parent
        return found

    def set_arguments(self, arguments: Iterable[BlockArgument]) -> None:
        self.arguments = tuple(arguments)
        for position, argument in enumerate(self.arguments):
            argument.position = position

    def append(self, op: _Op) -> _Op:
        self.link(op, None)
        return op

    def link(self, op: Operation, before: Operation | None) -> None:
        assert op.block is None and not op.erased, f"{op!r} is in a block already, or was erased"
        assert before is None or before.block is self
        previous = self.last if before is None else before.previous
        op.previous, op.next, op.block = previous, before, self
        if previous is None:
            self.first = op
        else:
            previous.next = op
        if before is None:
            self.last = op
            op._rank = 0 if previous is None else previous._rank + _RANK_GAP
        else:
            before.previous = op
            _rank_from(op, before._rank - 2 * _RANK_GAP if previous is None else previous._rank)
        op._join_use_lists()

    def unlink(self, op: Operation) -> None:
        if op.previous is None:
            self.first = op.next
        else:
            op.previous.next = op.next
        if op.next is None:
            self.last = op.previous
        else:
            op.next.previous = op.previous
        op.block = op.previous = op.next = None


def _rank_from(op: Operation, floor: int) -> None:
    """Ranks a new op above `floor`. Respacing k ops over a span above k² keeps the amortised cost logarithmic."""
    crowd, end = [op], op.next
    while end is not None and end._rank - floor <= (len(crowd) + 1) ** 2:
        crowd.append(end)
        end = end.next
    step = _RANK_GAP if end is None else (end._rank - floor) // (len(crowd) + 1)
    if len(crowd) > 1:
        # Lowering from the front and raising from the back keeps the others in order at every moment.
        for i in range(1, len(crowd)):
            crowd[i]._rank = min(crowd[i]._rank, floor + (i + 1) * step)
        for i in reversed(range(1, len(crowd))):
            crowd[i]._rank = floor + (i + 1) * step
    op._rank = floor + step


class Region:
    __slots__ = ("blocks", "op", "symbol_hints")

    symbol_hints: dict[str, Operation]
    """In a symbol table, where `resolve_once` last saw each name. It is set on first use, and may be out of date."""

    def __init__(self, *blocks: Block) -> None:
        self.op: Operation | None = None
        self.blocks: list[Block] = []
        for block in blocks:
            self.link(block, len(self.blocks))

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def walk(self) -> list[Operation]:
        found: list[Operation] = []
        _add_parents_first(self, found)
        return found

    def contains(self, other: Operation | Value) -> bool:
        block = other.block
        while block is not None and block.region is not self:
            block = block.parent.block if block.parent else None
        return block is not None

    def link(self, block: Block, index: int) -> None:
        assert block.region is None, "the block belongs to another region: insert the new op, then move the block"
        block.region = self
        self.blocks.insert(index, block)

    def unlink(self, block: Block) -> int:
        index = self.blocks.index(block)
        del self.blocks[index]
        block.region = None
        return index
