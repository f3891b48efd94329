"""The terminators of blocks inside a function."""

from __future__ import annotations

from typing import Self

from payload_ir.dialects import cf
from payload_ir.ir.types import IntegerType
from payload_ir.schema import Pure, Terminator
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Br(cf.UnconditionalBranch, name="llvm.br"): ...


class CondBr(cf.ConditionalBranch, name="llvm.cond_br"): ...


class Switch(cf.MultiwayBranch, name="llvm.switch"):
    @classmethod
    def read(cls, reader: Reader) -> Self:
        def case() -> tuple[int, cf.Jump]:
            number = reader.integer()
            reader.expect(":")
            return number, cf.Jump.read(reader)

        flag = reader.operand()
        reader.expect(":")
        if not isinstance(reader.check_type(flag, reader.type()).type, IntegerType):
            raise reader.op_error(f"operand #0 must be integer, but got '{flag.type}'")
        reader.expect(",")
        return cls.of(flag, cf.Jump.read(reader), reader.separated(case, "[]"), reader.attr_dict())

    def print(self, printer: Printer) -> str:
        cases = ",".join(f"\n{printer.indent}  {number}: {jump.print(printer)}" for number, jump in self.cases)
        head = f" {printer.typed_values([self.flag])}, {self.default.print(printer)}"
        return f"{head} [{cases}\n{printer.indent}]{printer.attr_dict(self, self.definition.property_keys)}"


class Unreachable(Terminator, Pure, name="llvm.unreachable", syntax="attr-dict"): ...
