"""Writes ops, blocks and regions."""

from __future__ import annotations

from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.graph import Block, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.location import UNKNOWN
from payload_ir.ir.runtime import in_bulk
from payload_ir.ir.terms import Attribute
from payload_ir.schema.op import Op
from payload_ir.schema.registry import Registry
from payload_ir.schema.traits import IsolatedFromAbove
from payload_ir.syntax.bytecode import MAGIC, encoding
from payload_ir.syntax.bytecode.encoding import Emitter, Numbering, Section, Version
from payload_ir.syntax.bytecode.properties import Layout, encode_properties, layout_of, plain_keys
from payload_ir.syntax.bytecode.resources import ResourceWriter
from payload_ir.syntax.bytecode.term_encoder import TermEncoder

_PRODUCER = "transform-opt"
_OTHER_DIALECTS_OF_MLIR = (
    *("acc", "amdgpu", "amx", "arm_neon", "arm_sme", "arm_sve", "async", "emitc", "gpu", "irdl", "mpi", "nvgpu"),
    *("nvvm", "omp", "pdl_interp", "ptr", "quant", "rocdl", "shape", "shard", "sparse_tensor", "spirv", "tosa"),
    *("wasmssa", "x86vector", "xegpu", "xevm"),
)
"""mlir-opt expects the properties of these ops in a layout that we don't know, but also takes them by name."""


def write_bytecode(root: Operation, version: int | None = None) -> list[bytes]:
    """A whole file, in pieces among which are the constants' own bytes."""
    if root.operands or root.results:
        raise root.error("has operands or results, so it can't be the top-level op of bytecode")
    return in_bulk(lambda: _Writer(Version.LATEST if version is None else version).file(root).pieces())


class _Writer:
    def __init__(self, version: int) -> None:
        self._version = version
        self._strings, self._dialects = Numbering[str](), Numbering[str]()
        self._op_names, self._properties = Numbering[tuple[str, bool]](), Numbering[bytes]()
        self._terms = TermEncoder(self._strings)
        self._layouts: dict[type[Operation], Layout | None] = {}
        self._values: dict[Value, int] = {}
        self._blocks: dict[Block, int] = {}

    def file(self, root: Operation) -> Emitter:
        ir, file, builtin = Emitter(), Emitter(), self._dialects["builtin"]
        ir.flagged(1, False)
        self._operation(ir, root, 0)
        file.put(MAGIC)
        file.number(self._version)
        file.text(_PRODUCER)
        file.section(Section.DIALECTS, self._dialect_section())
        self._terms.write(file, builtin)
        file.section(Section.IR, ir)
        external = getattr(root.root, "resources", {})
        ResourceWriter(self._strings).write(file, self._terms.blobs, external, builtin)
        file.section(Section.STRINGS, self._string_section())
        if self._version >= Version.PROPERTIES:
            file.section(Section.PROPERTIES, self._property_section())
        return file

    # Ops

    def _operation(self, out: Emitter, op: Operation, values_in_sight: int) -> None:
        attributes, properties = self._attributes_and_properties(op)
        out.number(self._op_names[op.name, self._layout(type(op)) is not None])
        out.byte(
            encoding.HAS_ATTRIBUTES * bool(attributes)
            | encoding.HAS_PROPERTIES * bool(properties)
            | encoding.HAS_RESULTS * bool(op.results)
            | encoding.HAS_OPERANDS * bool(op.operands)
            | encoding.HAS_SUCCESSORS * bool(op.successors)
            | encoding.HAS_REGIONS * bool(op.regions)
        )
        out.number(self._terms.location(op.location))
        if attributes:
            out.number(self._terms(DictionaryAttr.of(attributes)))
        if properties:
            out.number(self._properties[properties])
        if op.results:
            out.items([self._terms(result.type) for result in op.results])
        if op.operands:
            out.items([self._values[operand] for operand in op.operands])
        if op.successors:
            out.items([self._blocks[successor] for successor in op.successors])
        if op.regions:
            is_isolated = isinstance(op, IsolatedFromAbove)
            out.flagged(len(op.regions), is_isolated)
            inner = Emitter() if is_isolated and self._version >= Version.REGION_SECTIONS else out
            for region in op.regions:
                self._region(inner, region, 0 if is_isolated else values_in_sight)
            if inner is not out:
                out.section(Section.IR, inner)

    def _layout(self, kind: type[Operation]) -> Layout | None:
        """None for an op that another reader may not know, such as a plugin's. Its attributes go by name."""
        if kind not in self._layouts:
            self._layouts[kind] = None
            if issubclass(kind, Op) and Registry.default.find("op", kind.name) is kind:
                self._layouts[kind] = layout_of(kind, self._version)
        return self._layouts[kind]

    def _attributes_and_properties(self, op: Operation) -> tuple[dict[str, Attribute], bytes]:
        if isinstance(op, UnregisteredOp):
            return self._parts_of_unregistered(op)
        assert isinstance(op, Op)
        attributes, layout = {**op.attributes, **op.derived_attributes()}, self._layout(type(op)) or []
        if self._version < Version.PROPERTIES:
            for key in plain_keys(layout):
                if attributes.pop(key, None) not in (None, op.definition.defaults.get(key)):
                    self._require_properties(op)
            return attributes, b""
        properties = encode_properties(op, layout, attributes, self._terms)
        for key, _ in layout:
            attributes.pop(key, None)
        return attributes, properties

    def _parts_of_unregistered(self, op: UnregisteredOp) -> tuple[dict[str, Attribute], bytes]:
        if op.properties is None:
            return op.attributes, b""
        if isinstance(op.properties, DictionaryAttr) and op.name.partition(".")[0] in _OTHER_DIALECTS_OF_MLIR:
            return op.attributes | op.properties.as_dict(), b""
        self._require_properties(op)
        encoded = Emitter()
        encoded.number(self._terms(op.properties))
        return op.attributes, bytes(encoded)

    def _require_properties(self, op: Operation) -> None:
        if self._version < Version.PROPERTIES:
            raise op.error(f"has properties, for which version {self._version} of the bytecode has no place")

    def _region(self, out: Emitter, region: Region, values_in_sight: int) -> None:
        out.number(len(region.blocks))
        if not region.blocks:
            return
        values: list[Value] = []
        for number, block in enumerate(region.blocks):
            self._blocks[block] = number
            values += [*block.arguments, *(result for op in block.ops for result in op.results)]
        self._values.update((value, number) for number, value in enumerate(values, values_in_sight))
        out.number(len(values))
        for block in region.blocks:
            self._block(out, block, values_in_sight + len(values))

    def _block(self, out: Emitter, block: Block, values_in_sight: int) -> None:
        ops = block.ops
        out.flagged(len(ops), bool(block.arguments))
        if block.arguments:
            out.number(len(block.arguments))
            for argument in block.arguments:
                has_location = argument.location != UNKNOWN or self._version < Version.OPTIONAL_ARGUMENT_LOCATIONS
                self._flagged(out, self._terms(argument.type), has_location, Version.OPTIONAL_ARGUMENT_LOCATIONS)
                if has_location:
                    out.number(self._terms.location(argument.location))
            if self._version >= Version.USE_LIST_ORDERS:
                out.byte(0)  # there are none
        for op in ops:
            self._operation(out, op, values_in_sight)

    def _flagged(self, out: Emitter, number: int, flag: bool, since: Version) -> None:
        if self._version >= since:
            out.flagged(number, flag)
        else:
            out.number(number)

    # Tables

    def _dialect_section(self) -> Emitter:
        names, section = Emitter(), Emitter()
        for name, is_registered in self._op_names:
            dialect, _, rest = name.partition(".")
            names.numbers(self._dialects[dialect], 1)
            self._flagged(names, self._strings[rest], is_registered, Version.PROPERTIES)
        section.number(len(self._dialects))
        for dialect in self._dialects:
            self._flagged(section, self._strings[dialect], False, Version.DIALECT_VERSIONS)
        if self._version >= Version.OPTIONAL_ARGUMENT_LOCATIONS:
            section.number(len(self._op_names))
        section.extend(names)
        return section

    def _string_section(self) -> Emitter:
        section, strings = Emitter(), [string.encode(errors="surrogateescape") + b"\0" for string in self._strings]
        section.items([len(string) for string in reversed(strings)])
        for string in strings:
            section.put(string)
        return section

    def _property_section(self) -> Emitter:
        section = Emitter()
        section.number(len(self._properties))
        for properties in self._properties:
            section.blob(properties)
        return section
