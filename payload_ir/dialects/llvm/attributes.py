"""The attributes of the llvm dialect, and the kinds of field that hold its flags."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Self

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader
from payload_ir.ir.types import i32
from payload_ir.schema.enums import EnumAttr, FlagsAttr, read_case
from payload_ir.schema.kinds import Kind, attr_of, enum_of, numbered_enum


class FastMath(FlagsAttr):
    mnemonic = "llvm.fastmath"
    cases = ("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
    word_for_all = "fast"


class Linkage(EnumAttr):
    mnemonic = "llvm.linkage"
    cases = (
        *("external", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"),
        *("appending", "internal", "private", "extern_weak", "common"),
    )


class CallingConvention(EnumAttr):
    mnemonic = "llvm.cconv"
    cases = ("ccc",)


class TailCallKind(EnumAttr):
    mnemonic = "llvm.tailcallkind"
    cases = ("none", "tail", "musttail", "notail")


class MemoryEffects(Attribute):
    """What a function may do to each kind of memory."""

    mnemonic = "llvm.memory_effects"
    accesses: tuple[tuple[str, str], ...]

    @classmethod
    def none(cls) -> Self:
        kinds = ("other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1")
        return cls(tuple((kind, "none") for kind in kinds))

    @classmethod
    def read(cls, reader: TermReader) -> Self:
        def access() -> tuple[str, str]:
            kind = reader.keyword()
            reader.expect("=")
            return kind, read_case(reader, ("none", "readwrite", "read", "write"))

        return cls(tuple(reader.separated(access, "<>")))

    def print_body(self, nested: NestedPrinter) -> str:
        return f"<{', '.join(f'{kind} = {access}' for kind, access in self.accesses)}>"


def _bit_flags(bits: Mapping[str, int], separator: str, brackets: str = "") -> Kind[frozenset[str]]:
    """Words that the generic form stores as the bits of a number. A word may imply later ones."""

    def words(attr: IntegerAttr) -> list[str]:
        found, left = [], attr.value
        for word, mask in bits.items():
            if left & mask == mask:
                found.append(word)
                left &= ~mask
        return found

    def encode(flags: frozenset[str]) -> Attribute:
        number = 0
        for word in flags:
            number |= bits[word]
        return IntegerAttr(number, i32)

    def read(reader: TermReader) -> Attribute:
        for bracket in brackets[:1]:
            reader.expect(bracket)
        flags = {read_case(reader, ["none", *bits])}
        while reader.accept(separator.strip()):
            flags.add(read_case(reader, list(bits)))
        for bracket in brackets[1:]:
            reader.expect(bracket)
        return encode(frozenset(flags - {"none"}))

    return Kind(
        f"flags among {', '.join(bits)}",
        lambda attr: isinstance(attr, IntegerAttr) and encode(frozenset(words(attr))) is attr,
        lambda attr: frozenset(words(attr)),
        encode,
        read,
        lambda attr, _: brackets[:1] + separator.join(words(attr)) + brackets[1:],
    )


NO_FLAGS = frozenset[str]()
FAST_MATH = attr_of(FastMath)
LINKAGE = enum_of(Linkage)
OVERFLOW = _bit_flags({"nsw": 1, "nuw": 2}, ", ", "<>")
NO_WRAP = _bit_flags({"inbounds": 3, "nusw": 2, "nuw": 4}, "|")
UNNAMED_ADDRESS = numbered_enum("none", "local_unnamed_addr", "unnamed_addr")
VISIBILITY = numbered_enum("default", "hidden", "protected")
ORDERING = numbered_enum("not_atomic", "unordered", "monotonic", "consume", "acquire", "release", "acq_rel", "seq_cst")
ATOMIC_OPERATION = numbered_enum(
    *("xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax"),
    *("fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"),
)
