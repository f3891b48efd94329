"""The structured op that spells out its indexing maps, iterator types and body."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.linalg.structured import MAPS, PARALLEL, REDUCTION, Structured
from payload_ir.dialects.linalg.syntax import print_attributes, print_operands, read_operands
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import ArrayAttr, DictionaryAttr, StringAttr
from payload_ir.ir.terms import Attribute
from payload_ir.schema import attribute
from payload_ir.schema.enums import EnumAttr
from payload_ir.schema.kinds import STRING, array_of, enum_of
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_TRAITS = ("doc", "indexing_maps", "iterator_types", "library_call")


class IteratorTypeAttr(EnumAttr):
    mnemonic = "linalg.iterator_type"
    cases = (PARALLEL, REDUCTION)


class Generic(Structured, CustomSyntax, name="linalg.generic"):
    indexing_maps: Sequence[AffineMap] = attribute(MAPS)
    iterator_types: Sequence[str] = attribute(array_of(enum_of(IteratorTypeAttr)))
    doc: str | None = attribute(STRING, default=None)
    library_call: str | None = attribute(STRING, default=None)

    @classmethod
    def read(cls, reader: Reader) -> Generic:
        traits = _read_traits(reader)
        inputs, inits, attributes = read_operands(reader)
        if reader.accept("attrs"):
            reader.expect("=")
            attributes |= reader.attr_dict()
        region, types = reader.region(), reader.result_types()
        operands, attributes = cls.encode_fields({"inputs": inputs, "inits": inits}, traits | attributes)
        return cls.create(operands, types, attributes, [region])

    def print(self, printer: Printer) -> str:
        traits = {key: self.attributes[key] for key in _TRAITS if key in self.attributes}
        traits["iterator_types"] = ArrayAttr(tuple(map(StringAttr, self.iterator_types)))
        text = printer.dictionary(traits) + print_operands(self, printer)
        if others := print_attributes(self, printer, _TRAITS):
            text += f" attrs = {others}"
        return f"{text} {printer.region(self.region, terminator=True)}{printer.result_types(self.result_types)}"


def _read_traits(reader: Reader) -> dict[str, Attribute]:
    start = reader.offset
    dictionary = reader.attribute()
    traits = dictionary.as_dict() if isinstance(dictionary, DictionaryAttr) else {}
    kinds = traits.get("iterator_types")
    if not isinstance(kinds, ArrayAttr):
        raise reader.error("expected a dictionary with an iterator_types array attribute", start)
    names = [kind.value if isinstance(kind, StringAttr | IteratorTypeAttr) else str(kind) for kind in kinds.items]
    for name in names:
        if name not in IteratorTypeAttr.cases:
            raise reader.error(f"unexpected iterator_type ({name})", start)
    return traits | {"iterator_types": ArrayAttr(tuple(map(IteratorTypeAttr, names)))}
