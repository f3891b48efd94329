"""The builder that patterns to the llvm dialect get."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from payload_ir.analysis.control_flow.block_order import blocks_outside_cycles
from payload_ir.dialects import llvm
from payload_ir.ir.attributes import DenseArrayAttr, IntegerAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Block, Operation, Region, Value, types_of
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import IntegerType, TensorType, element_type, i1, i8, index, with_element
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.conversion import ConversionBuilder, NotConvertible
from payload_ir.schema.definition import Definition
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.op import Op
from payload_ir.transforms.building.arith import number_attr
from payload_ir.transforms.conversion.llvm_common.types import LLVMTypeConverter

_GENERIC_FUNCTIONS = {
    "malloc": "_mlir_memref_to_llvm_alloc",
    "aligned_alloc": "_mlir_memref_to_llvm_aligned_alloc",
    "free": "_mlir_memref_to_llvm_free",
}

_LONGEST_SEARCH = 64


def inserted_member(aggregate: Value, *position: int) -> Value | None:
    """The value that one of the last `llvm.insertvalue`s is seen to have put at a position."""
    for _ in range(_LONGEST_SEARCH):
        if not isinstance(made := aggregate.producer, llvm.InsertValue):
            break
        at = tuple(made.position)
        if at[: len(position)] == position[: len(at)]:
            return made.value if at == position else None
        aggregate = made.container
    return None


@cache
def _encoded(definition: Definition, *fields: tuple[str, object]) -> dict[str, Attribute]:
    slots = {slot.field: slot for slot in definition.attributes}
    encoded = {slots[field].key: slots[field].encode(value) for field, value in fields}
    return {**definition.stored_defaults, **{key: attr for key, attr in encoded.items() if attr is not None}}


class _BlocksOutsideCycles(dict[Region, set[Block]]):
    def __missing__(self, region: Region) -> set[Block]:
        return self.setdefault(region, blocks_outside_cycles(region))


class LLVMBuilder(ConversionBuilder):
    types: LLVMTypeConverter

    # Constants

    def constant(self, value: Attribute, type: Type) -> Value:
        return self.value(llvm.Constant.create((), (type,), {"value": value}))

    def number(self, number: float, type: Type) -> Value:
        """A scalar of the type, or a vector with the number in every lane."""
        return self.constant(number_attr(number, type), type)

    def index(self, number: int | Value) -> Value:
        """A constant of the converted index type. A value is passed through."""
        return self.constant(IntegerAttr(number, index), self.types.index_type) if isinstance(number, int) else number

    def poison(self, type: Type) -> Value:
        return self.value(llvm.Poison.create((), (type,)))

    def zero(self, type: Type) -> Value:
        return self.value(llvm.Zero.create((), (type,)))

    # Instructions

    def instruction(
        self,
        kind: type[Op],
        operands: Sequence[Value],
        type: Type,
        kept: Mapping[str, Attribute] = {},
        **fields: object,
    ) -> Value:
        """Inserts an op with one result. It is quicker than the constructor, since it remembers encoded `fields`."""
        attributes = {**kept, **_encoded(kind.definition, *fields.items())}
        return self.insert(kind.create(operands, (type,), attributes)).results[0]

    def binary(self, kind: type[llvm.IntegerBinary | llvm.FloatBinary], lhs: Value, rhs: Value) -> Value:
        return self.instruction(kind, (lhs, rhs), lhs.type)

    def compare(self, predicate: str, lhs: Value, rhs: Value) -> Value:
        """Compares integers or pointers."""
        return self.instruction(llvm.ICmp, (lhs, rhs), with_element(lhs.type, i1), predicate=predicate)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.instruction(llvm.Select, (condition, if_true, if_false), if_true.type)

    def cast(self, kind: type[llvm.Conversion], value: Value, type: Type) -> Value:
        return self.instruction(kind, (value,), type)

    def resize(self, value: Value, type: Type, *, signed: bool = True) -> Value:
        """An integer, or a vector of them, extended or truncated to the type."""
        old, new = element_type(value.type), element_type(type)
        assert isinstance(old, IntegerType) and isinstance(new, IntegerType)
        if old is new:
            return value
        return self.cast(llvm.Trunc if new.width < old.width else llvm.SExt if signed else llvm.ZExt, value, type)

    def member(self, aggregate: Value, *position: int) -> Value:
        """What lies at a position in nested structs and arrays."""
        type = llvm.member_at(aggregate.type, position)
        assert type is not None, f"{aggregate.type} has no member {position}"
        return self.value(llvm.ExtractValue.create((aggregate,), (type,), {"position": DenseArrayAttr(position)}))

    def with_member(self, aggregate: Value, member: Value, *position: int) -> Value:
        attributes: dict[str, Attribute] = {"position": DenseArrayAttr(position)}
        return self.value(llvm.InsertValue.create((aggregate, member), (aggregate.type,), attributes))

    def struct(self, type: Type, members: Sequence[Value]) -> Value:
        struct = self.poison(type)
        for position, member in enumerate(members):
            struct = self.with_member(struct, member, position)
        return struct

    def advance(self, address: Value, count: Value | int, element: Type) -> Value:
        """The address `count` elements further on."""
        return self.value(llvm.GetElementPtr.of(address, [count], element))

    def load(self, address: Value, type: Type) -> Value:
        return self.value(llvm.Load(address=address, result_types=[type]))

    def store(self, value: Value, address: Value) -> None:
        self.insert(llvm.Store(value=value, address=address))

    def size_of(self, element: Type, count: Value | int = 1) -> Value:
        """The bytes that `count` elements take, asked of the target as the address of the next one after null."""
        return self.cast(llvm.PtrToInt, self.advance(self.zero(llvm.PTR), count, element), self.types.index_type)

    def in_space(self, address: Value, pointer: Type | None) -> Value:
        return (
            address if pointer is None or pointer is address.type else self.cast(llvm.AddrSpaceCast, address, pointer)
        )

    def copy_bytes(self, target: Value, source: Value, count: Value) -> None:
        self.insert(llvm.intr.Memcpy(target=target, source=source, length=count, volatile=False))

    def spill(self, value: Value, one: Value | None = None) -> Value:
        """The address of a copy on the stack. `one` is that constant, if it is at hand."""
        slot = self.value(llvm.Alloca(count=one or self.index(1), element=value.type))
        self.store(value, slot)
        return slot

    def spill_briefly(self, value: Value, one: Value | None = None) -> Value:
        """`spill` for a copy that is dead when the op runs again. In a loop, all runs share one slot."""
        block = self.block
        function, once = block.parent, self.state.memo(_BlocksOutsideCycles)
        if not isinstance(function, FunctionLike | llvm.Func) or block.is_entry or block in once[function.body]:
            return self.spill(value, one)
        start = self.rewriter.at_start(function.body.entry)
        one = start.value(llvm.Constant(value=IntegerAttr(1, index), result_types=[self.types.index_type]))
        slot = start.value(llvm.Alloca(count=one, element=value.type))
        self.store(value, slot)
        return slot

    # Symbols

    def call(self, name: str, arguments: Sequence[Value] = (), result: Type = llvm.VOID) -> llvm.Call:
        """Calls a function of the runtime or of libc, and declares it at the top of the module if need be."""
        type = llvm.FunctionType(result, types_of(arguments))
        self.declare(name, type)
        return self.insert(llvm.Call(callee=name, arguments=arguments, result_types=type.results))

    def runtime_name(self, function: str) -> str:
        """Of `malloc`, `aligned_alloc` or `free`, for which the options may ask for stand-ins."""
        return _GENERIC_FUNCTIONS[function] if self.types.options.use_generic_functions else function

    def declare(self, name: str, type: llvm.FunctionType) -> None:
        found = self.find_symbol(name) or self.add_symbol(llvm.Func(sym_name=name, function_type=type))
        if self._type_once_converted(found) is not type:
            raise NotConvertible(f"it calls '{name}' as an llvm.func of type '{type}', but that name is taken")

    def _type_once_converted(self, function: Operation) -> Type | None:
        if isinstance(function, llvm.Func):
            return function.function_type
        if not isinstance(function, FunctionLike) or self.target.is_legal(function) is not False:
            return None
        inputs, results = function.function_type.inputs, function.function_type.results
        result = self.types.result_type(results, bare=False)
        return result and llvm.FunctionType(result, tuple(map(self.converted_type, inputs)))

    def text(self, name: str, text: str) -> Value:
        """The address of a new global string, which ends in a zero. Its symbol is `name`, or `name_0` and so on."""
        symbol = self.rewriter.analyses[CachedSymbols].fresh_name(self.symbol_table, name)
        data = text.encode(errors="surrogateescape") + b"\0"
        type = llvm.ArrayType(len(data), i8)
        value = DenseElementsAttr(TensorType((len(data),), i8), data)
        self.add_symbol(llvm.Global(sym_name=symbol, type=type, value=value, constant=True, linkage="private"))
        return self.advance(self.value(llvm.AddressOf(global_name=symbol, result_types=[llvm.PTR])), 0, type)
