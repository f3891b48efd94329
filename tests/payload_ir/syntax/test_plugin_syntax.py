"""A plugin's own types, attributes and syntax, also under the older names of the printing methods."""

import payload_ir
from payload_ir import Value
from payload_ir.ir import Attribute, Type
from payload_ir.schema import Op, attribute, operand
from payload_ir.schema.kinds import I64
from payload_ir.syntax import CustomSyntax, Directive


class Lanes(Type):
    mnemonic = "my.lanes"
    count: int

    @classmethod
    def read(cls, reader):
        return cls(*reader.separated(reader.integer, "<>"))

    def spell_body(self, nested):
        return f"<{self.count}>"


class Hot(Attribute):
    mnemonic = "my.hot"

    def spell(self, nested):
        return "#my.hot"


class Touch(CustomSyntax, name="my.touch"):
    input: Value = operand()

    @classmethod
    def read(cls, reader):
        reader.expect("gently")
        return cls(input=reader.typed_operands()[0], attributes=reader.attr_dict())

    def spell(self, printer):
        return f" gently {printer.typed_values(self.operands)}{printer.attr_dict(self)}"


class Wait(Op, name="my.wait", syntax="custom<dozens>($cycles) attr-dict"):
    cycles: int = attribute(I64)

    dozens = Directive(lambda reader: (12 * reader.integer(),), lambda printer, cycles: str(cycles // 12))


TEXT = """module {
  func.func @f(%arg0: !my.lanes<4>) {
    my.touch gently %arg0 : !my.lanes<4> {heat = #my.hot}
    my.wait 2
    return
  }
}"""


def test_it_reads_and_prints_back():
    module = payload_ir.parse(TEXT, plugins=[Lanes, Hot, Touch, Wait])
    assert str(module).strip() == TEXT
    assert module.walk(Touch)[0].input.type is Lanes(4)
    assert module.walk(Wait)[0].cycles == 24
