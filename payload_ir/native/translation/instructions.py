"""The instruction that each op becomes, and the blocks of a function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from payload_ir.analysis.control_flow.dominance import reverse_post_order
from payload_ir.dialects import llvm
from payload_ir.dialects.llvm import intr
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.native.translation.terms import Untranslatable, constant_text, mangled, type_text
from payload_ir.schema import Branch

_SPECIAL_VALUES: dict[type, str] = {llvm.Undef: "undef", llvm.Poison: "poison", llvm.Zero: "zeroinitializer"}

Naming = Callable[[str], str]
"""From the name of a symbol to how LLVM IR refers to it."""


def inline_text(op: Operation, naming: Naming) -> str | None:
    """The text of an op that LLVM IR writes in place as an operand, such as a constant. None for other ops."""
    if isinstance(op, llvm.Constant):
        return constant_text(op.value, op.result.type)
    return naming(op.global_name) if isinstance(op, llvm.AddressOf) else _SPECIAL_VALUES.get(type(op))


class BodyTranslator:
    """The arguments of the entry block are `%arg0`, `%arg1` and so on. Those of other blocks become phi nodes."""

    def __init__(self, body: Region, naming: Naming) -> None:
        self._naming = naming
        self._blocks = reverse_post_order(body)
        self._labels = {block: f"bb{number}" for number, block in enumerate(self._blocks)}
        self._names: dict[Value, str] = {argument: f"%arg{argument.position}" for argument in body.entry.arguments}
        self._incoming: dict[Value, list[str]] = defaultdict(list)
        self._detours: list[str] = []

    def lines(self) -> list[str]:
        bodies = [self._instructions(block) for block in self._blocks]
        lines = []
        for block, body in zip(self._blocks, bodies, strict=True):
            lines.append(f"{self._labels[block]}:")
            for phi in () if block.is_entry else block.arguments:
                lines.append(f"  {self._names[phi]} = phi {type_text(phi.type)} {', '.join(self._incoming[phi])}")
            lines += body
        return lines + self._detours

    def _instructions(self, block: Block) -> list[str]:
        names, lines = self._names, []
        for argument in block.arguments:
            names.setdefault(argument, f"%v{len(names)}")
        for op in block.ops:
            try:
                if (text := inline_text(op, self._naming)) is not None:
                    names[op.results[0]] = text
                elif op.results:
                    text = self._instruction(op)
                    name = names[op.results[0]] = f"%v{len(names)}"
                    lines.append(f"  {name} = {text}")
                else:
                    lines.append(f"  {self._instruction(op)}")
            except Untranslatable as reason:
                raise op.error(f"cannot be translated to LLVM IR: {reason}") from None
        return lines

    def _typed(self, *values: Value) -> str:
        return ", ".join([f"{type_text(value.type)} {self._names[value]}" for value in values])

    def _instruction(self, op: Operation) -> str:
        typed, opcode = self._typed, op.name.removeprefix("llvm.")
        match op:
            case llvm.InsertValue() | llvm.ExtractValue():
                return f"{opcode} {typed(*op.operands)}, {', '.join(map(str, op.position))}"
            case llvm.IntegerBinary() | llvm.FloatBinary():
                return f"{opcode}{_flags(op)} {typed(op.lhs)}, {self._names[op.rhs]}"
            case llvm.ICmp() | llvm.FCmp():
                return f"{opcode}{_flags(op)} {op.predicate.lstrip('_')} {typed(op.lhs)}, {self._names[op.rhs]}"
            case llvm.Conversion():
                return f"{opcode}{_flags(op)} {typed(op.input)} to {type_text(op.result.type)}"
            case llvm.FNeg() | llvm.Freeze() | llvm.Select() | llvm.ExtractElement() | llvm.InsertElement():
                return f"{opcode}{_flags(op)} {typed(*op.operands)}"
            case llvm.ShuffleVector():
                lanes = ", ".join("i32 poison" if lane < 0 else f"i32 {lane}" for lane in op.mask)
                mask = f"<{lanes}>" if any(op.mask) else "zeroinitializer"
                scale = "vscale x " * type_text(op.first.type).startswith("<vscale")
                return f"shufflevector {typed(*op.operands)}, <{scale}{len(op.mask)} x i32> {mask}"
            case llvm.Call():
                return self._call(op)
            case intr.Intrinsic():
                return self._intrinsic(op)
            case llvm.Return():
                return f"ret {typed(*op.operands) or 'void'}"
            case llvm.Unreachable():
                return "unreachable"
            case llvm.Br():
                return f"br {self._edge(op, 0)}"
            case llvm.CondBr():
                return f"br {typed(op.condition)}, {self._edge(op, 0)}, {self._edge(op, 1)}"
            case llvm.Switch():
                numbers = enumerate((number for number, _ in op.cases), 1)
                cases = (f"{type_text(op.flag.type)} {number}, {self._edge(op, at)}" for at, number in numbers)
                return f"switch {typed(op.flag)}, {self._edge(op, 0)} [ {' '.join(cases)} ]"
        return self._memory_instruction(op) + _placement(op)

    def _memory_instruction(self, op: Operation) -> str:
        typed = self._typed
        match op:
            case llvm.GetElementPtr():
                indices = "".join(f", i32 {at}" if isinstance(at, int) else f", {typed(at)}" for at in op.indices)
                return f"getelementptr{_words(op.no_wrap)} {type_text(op.element)}, {typed(op.base)}{indices}"
            case llvm.Load():
                return f"load{' volatile' * op.volatile} {type_text(op.result.type)}, {typed(op.address)}"
            case llvm.Store():
                return f"store{' volatile' * op.volatile} {typed(op.value, op.address)}"
            case llvm.Alloca():
                return f"alloca {type_text(op.element)}, {typed(op.count)}"
            case llvm.AtomicRMW():
                return f"atomicrmw {op.operation.lstrip('_')} {typed(op.address, op.value)} {op.ordering}"
            case llvm.CmpXchg():
                return f"cmpxchg {typed(*op.operands)} {op.success_ordering} {op.failure_ordering}"
        raise Untranslatable("it has not been lowered to the llvm dialect")

    def _edge(self, branch: Branch, successor: int) -> str:
        """A phi node tells edges apart by where they start, so a second one to the same block takes a detour."""
        assert branch.block is not None
        target, start = branch.successors[successor], self._labels[branch.block]
        label = self._labels[target]
        if target.arguments and target in branch.successors[:successor]:
            start = f"{start}.{successor}"
            self._detours += [f"{start}:", f"  br label %{label}"]
            label = start
        for phi, value in zip(target.arguments, branch.passed(successor), strict=True):
            self._incoming[phi].append(f"[ {self._names[value]}, %{start} ]")
        return f"label %{label}"

    def _call(self, op: llvm.Call) -> str:
        callee = self._names[op.arguments[0]] if op.callee is None else self._naming(op.callee)
        type = type_text(op.variadic_type or (op.result.type if op.result else llvm.VOID))
        tail = "" if op.tail_call == "none" else f"{op.tail_call} "
        return f"{tail}call{_flags(op)} {type} {callee}({self._typed(*op.passed)})"

    def _intrinsic(self, op: intr.Intrinsic) -> str:
        """LLVM declares an intrinsic by itself where it is first called."""
        suffixes = "".join(f".{mangled(getattr(op, field).type)}" for field in op.overloaded_on)
        arguments = [self._typed(operand) for operand in op.operands]
        if isinstance(op, intr.MaskedRead | intr.MaskedWrite):
            address = f"{type_text(op.address.type)} align {op.alignment or 1} {self._names[op.address]}"
            arguments[op.operands.index(op.address)] = address
        for immediate in (getattr(op, field) for field in op.immediates):
            arguments.append(f"{'i1' if isinstance(immediate, bool) else op.immediate_type} {int(immediate)}")
        type = type_text(op.results[0].type if op.results else llvm.VOID)
        return f"call{_flags(op)} {type} @{op.name.replace('.intr.', '.')}{suffixes}({', '.join(arguments)})"


def _placement(op: Operation) -> str:
    text = f", align {size}" if (size := getattr(op, "alignment", None)) else ""
    space = op.result.type_as(llvm.PointerType).address_space if isinstance(op, llvm.Alloca) else 0
    return text + f", addrspace({space})" * bool(space)


def _flags(op: Operation) -> str:
    match op:
        case llvm.Overflowing() | llvm.Trunc():
            return _words(op.overflow)
        case llvm.WithFastMath() | llvm.Call():
            takes_flags = isinstance(op, llvm.FCmp) or any(llvm.types.FLOATS.accepts(it.type) for it in op.results)
            return _words(op.fastmath.flags) if takes_flags else ""
        case llvm.MaybeExact():
            return " exact" * op.exact
        case llvm.Or():
            return " disjoint" * op.disjoint
        case llvm.FromUnsigned():
            return " nneg" * op.non_negative
    return ""


def _words(flags: Iterable[str]) -> str:
    return "".join(f" {flag}" for flag in sorted(flags))
