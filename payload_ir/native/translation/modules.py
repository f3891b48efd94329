"""A module's functions and globals."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from payload_ir.dialects import llvm
from payload_ir.dialects.builtin import Module
from payload_ir.ir.attributes import DictionaryAttr, IntegerAttr, TypeAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.native.translation.instructions import BodyTranslator, Naming, inline_text
from payload_ir.native.translation.terms import (
    Untranslatable,
    aggregate_text,
    constant_text,
    global_name,
    kind_text,
    members_of,
    type_text,
)
from payload_ir.native.translation.weights import Weights, weights_of

_LOCAL = ("private", "internal")
_PARAMETER_ATTRIBUTES = (
    *("noalias", "nonnull", "noundef", "nofree", "readonly", "readnone", "writeonly", "returned", "signext", "zeroext"),
    *("inreg", "nest", "align", "dereferenceable", "dereferenceable_or_null", "byval", "byref", "sret"),
)


class Translation(NamedTuple):
    text: str
    weights: list[Weights]
    """The text only declares these globals."""


def translate(
    module: Module, *, exported: Collection[str] | None = None, renamed: Mapping[str, str] | None = None
) -> Translation:
    """Where `exported` is given, all other definitions become private. `renamed` holds other names for symbols."""
    lines: dict[str, str] = {}  # by name, since several declarations may have been given one
    weights = []

    def naming(name: str) -> str:
        return global_name(renamed.get(name, name) if renamed else name)

    for op in module.contents.ops:
        try:
            if not isinstance(op, llvm.Func | llvm.Global):
                raise Untranslatable("it has not been lowered to the llvm dialect")
            linkage = op.linkage if exported is None or op.sym_name in exported else "private"
            if isinstance(op, llvm.Func):
                lines[naming(op.sym_name)] = "\n".join(_function(op, linkage, naming))
            elif found := weights_of(op, linkage not in _LOCAL):
                weights.append(found)
                lines[naming(op.sym_name)] = _declaration(found)
            else:
                lines[naming(op.sym_name)] = _global(op, linkage, naming)
        except Untranslatable as reason:
            raise op.error(f"cannot be translated to LLVM IR: {reason}") from None
    return Translation("".join(f"{line}\n" for line in lines.values()), weights)


def _declaration(weights: Weights) -> str:
    type = f"[{weights.data.size} x i8]"
    return f"{global_name(weights.name)} = external {weights.kind} {type}, align {weights.alignment}"


def pinned_globals(module: Module) -> str:
    """LLVM IR that keeps the mutable globals in memory, whole and in order, as mlir-runner has them.

    LLVM would otherwise split them, or fold those that nothing writes and with them the work that was to be timed.
    """
    pinned = [op for op in module.walk(llvm.Global) if not (op.constant or op.address_space or is_external(op))]
    pointers = ", ".join(f"ptr {global_name(op.sym_name)}" for op in pinned)
    text = f'@llvm.compiler.used = appending global [{len(pinned)} x ptr] [{pointers}], section "llvm.metadata"\n'
    return text if pinned else ""


def is_external(op: llvm.Func | llvm.Global) -> bool:
    """Whether the module leaves it to be defined elsewhere."""
    if isinstance(op, llvm.Func):
        return op.is_declaration
    return op.value is None and not op.initializer.blocks and op.linkage in ("external", "extern_weak")


def _linkage_text(op: llvm.Func | llvm.Global, linkage: str) -> str:
    if is_external(op):
        return ""
    has_visibility = op.visibility != "default" and linkage not in _LOCAL
    return f"{linkage} " * (linkage != "external") + f"{op.visibility} " * has_visibility


def _function(op: llvm.Func, linkage: str, naming: Naming) -> Iterator[str]:
    type = op.function_type
    parameters = [
        f"{type_text(each)} {_attributes_text(op.arg_attrs, position)}%arg{position}"
        for position, each in enumerate(type.inputs)
    ]
    result = _attributes_text(op.res_attrs, 0) + type_text(type.result)
    head = f"{result} {naming(op.sym_name)}({', '.join(parameters + ['...'] * type.is_variadic)})"
    if op.memory_effects is llvm.MemoryEffects.none():
        head += " memory(none) nounwind willreturn"
    if op.is_declaration:
        yield f"declare {head}"
        return
    head += " noinline" * op.no_inline + (f" align {op.alignment}" if op.alignment else "")
    yield f"define {_linkage_text(op, linkage)}{head} {{"
    yield from BodyTranslator(op.body, naming).lines()
    yield "}"


def _attributes_text(dictionaries: Sequence[DictionaryAttr] | None, position: int) -> str:
    text = ""
    for key, value in dictionaries[position].entries if dictionaries else ():
        if key.startswith("llvm.") and (word := key.removeprefix("llvm.")) in _PARAMETER_ATTRIBUTES:
            if isinstance(value, IntegerAttr | TypeAttr):
                word += f"({type_text(value.value) if isinstance(value, TypeAttr) else value.value})"
            text += f"{word} "
    return text


def _global(op: llvm.Global, linkage: str, naming: Naming) -> str:
    if op.value is not None:
        contents = constant_text(op.value, op.type)
    elif op.initializer.blocks:
        contents = _flattened(_evaluate(op.initializer.entry.terminator.operands[0], naming), op.type)
    else:
        contents = "" if is_external(op) else "undef"
    words = ("external " if is_external(op) else _linkage_text(op, linkage)) + "thread_local " * op.thread_local
    words += kind_text(op.address_space, op.constant)
    alignment = f", align {op.alignment}" if op.alignment else ""
    return f"{naming(op.sym_name)} = {words} {type_text(op.type)} {contents}{alignment}"


_Contents = str | list["_Contents"]
"""A constant, or the members of one that is being put together."""


def _evaluate(value: Value, naming: Naming) -> _Contents:
    """A value of an initializer region, which LLVM wants as one constant expression."""

    def typed(operand: Value) -> str:
        return f"{type_text(operand.type)} {_flattened(_evaluate(operand, naming), operand.type)}"

    op = value.producer
    assert op is not None
    match op:
        case llvm.InsertValue():
            return _inserted(_evaluate(op.container, naming), value.type, op.position, _evaluate(op.value, naming))
        case llvm.GetElementPtr():
            indices = "".join(f", i32 {at}" if isinstance(at, int) else f", {typed(at)}" for at in op.indices)
            return f"getelementptr ({type_text(op.element)}, {typed(op.base)}{indices})"
        case llvm.PtrToInt() | llvm.IntToPtr() | llvm.Bitcast() | llvm.Trunc() | llvm.AddrSpaceCast():
            return f"{op.name.removeprefix('llvm.')} ({typed(op.input)} to {type_text(value.type)})"
    if (text := inline_text(op, naming)) is None:
        raise Untranslatable(f"'{op.name}' in its initializer is no constant expression")
    return text


def _inserted(container: _Contents, type: Type, position: Sequence[int], member: _Contents) -> _Contents:
    if not position:
        return member
    types, (at, *rest) = members_of(type), position
    if isinstance(container, str) and container not in ("undef", "poison", "zeroinitializer"):
        raise Untranslatable("its initializer inserts into a constant that is not blank")
    members: list[_Contents] = [container] * len(types) if isinstance(container, str) else container
    members[at] = _inserted(members[at], types[at], rest, member)
    return members


def _flattened(contents: _Contents, type: Type) -> str:
    if isinstance(contents, str):
        return contents
    pairs = zip(contents, members_of(type), strict=True)
    return aggregate_text(type, (f"{type_text(each)} {_flattened(member, each)}" for member, each in pairs))
