"""Vector ops that merged into others, or gained a type or an attribute."""

from __future__ import annotations

from payload_ir.ir.attributes import FALSE, ArrayAttr, StringAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import DYNAMIC, FloatType, VectorType, element_type, index
from payload_ir.older.attributes import upgrade_attributes
from payload_ir.schema import Op
from payload_ir.schema.kinds import AFFINE_MAP, DENSE_I64S
from payload_ir.schema.mixed import split_mixed
from payload_ir.syntax.formats.directives import read_mixed
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS, build, recast

SPELLINGS.names |= {
    "vector.splat": "vector.broadcast",
    "vector.extractelement": "vector.extract",
    "vector.insertelement": "vector.insert",
}
SPELLINGS.rename_attribute("position", "static_position", "vector.extract", "vector.insert")
SPELLINGS.rename_attribute("transp", "permutation", "vector.transpose")
_WITH_LISTS = ("extract", "insert", "transpose", "shuffle", "constant_mask", "multi_reduction")
SPELLINGS.upgrade(*(f"vector.{name}" for name in _WITH_LISTS))(upgrade_attributes)


@SPELLINGS.syntax("vector.splat", "std.splat")
def _splat(kind: type[Op], reader: Reader) -> Op:
    scalar, attributes = reader.operand(), reader.attr_dict()
    reader.expect(":")
    result = reader.type()
    return kind.create([reader.check_type(scalar, element_type(result))], [result], attributes)


def _vector_type(reader: Reader) -> VectorType:
    reader.expect(":")
    found = reader.type()
    if not isinstance(found, VectorType):
        raise reader.error("expected a vector type")
    return found


@SPELLINGS.syntax("vector.extract")
def _extract_without_from(kind: type[Op], reader: Reader) -> Op:
    source, (static, dynamic), attributes = reader.operand(), split_mixed(read_mixed(reader)), reader.attr_dict()
    whole, depth = _vector_type(reader), len(static)
    part = (
        VectorType(whole.shape[depth:], whole.element, whole.scalable[depth:]) if depth < whole.rank else whole.element
    )
    attributes["static_position"] = DENSE_I64S.encode(static)
    return kind.create([reader.check_type(source, whole), *dynamic], [part], attributes)


@SPELLINGS.syntax("vector.extractelement", "vector.insertelement")
def _element(kind: type[Op], reader: Reader) -> Op:
    """`%scalar, %vector[%at : i32] : vector<...>`, where only an insertion has the scalar."""
    *scalar, vector = reader.separated(reader.operand)
    reader.expect("[")
    position = reader.typed_operands()
    reader.expect("]")
    attributes, whole = reader.attr_dict(), _vector_type(reader)
    reader.check_types([*scalar, vector], [whole.element] * len(scalar) + [whole])
    return kind.create([*scalar, vector, *position], [whole if scalar else whole.element], attributes)


@SPELLINGS.upgrade("vector.extractelement", "vector.insertelement")
def _position_is_an_index(op: Op, reader: Reader) -> Op:
    def as_index(value: Value) -> Value:
        if value.type is index:
            return value
        return reader.precede(build(reader, "arith.index_cast", input=value, result_types=[index]))

    first = 1 + (op.name == "vector.insert")
    op.attributes["static_position"] = DENSE_I64S.encode([DYNAMIC] * len(op.operands[first:]))
    return recast(op, type(op), operands=[*op.operands[:first], *map(as_index, op.operands[first:])])


@SPELLINGS.syntax("vector.reduction")
def _reduction_by_string(kind: type[Op], reader: Reader) -> Op:
    combining = StringAttr(reader.string())
    reader.expect(",")
    operands, attributes, whole = reader.separated(reader.operand), reader.attr_dict(), _vector_type(reader)
    reader.expect("into")
    reader.check_types(operands, [whole, whole.element][: len(operands)])
    return kind.create(operands, [reader.type()], kind.definition.stored_defaults | attributes | {"kind": combining})


@SPELLINGS.upgrade("vector.reduction")
def _kind_is_an_enum(op: Op, reader: Reader) -> None:
    word, enum = op.attributes.get("kind"), reader.registry.find("attribute", "vector.kind")
    if isinstance(word, StringAttr) and enum is not None:
        on_floats = any(isinstance(result.type, FloatType) for result in op.results)
        case = word.value + ("imumf" if on_floats else "si") * (word.value in ("min", "max"))
        op.attributes["kind"] = enum(case) if case in enum.cases else word


@SPELLINGS.upgrade("vector.transfer_read", "vector.transfer_write")
def _in_bounds_was_optional(op: Op, reader: Reader) -> None:
    permutation = op.attributes.get("permutation_map")
    if "in_bounds" not in op.attributes and permutation is not None and AFFINE_MAP.accepts(permutation):
        op.attributes["in_bounds"] = ArrayAttr((FALSE,) * len(AFFINE_MAP.decode(permutation).results))
