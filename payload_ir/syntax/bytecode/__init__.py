"""MLIR's binary form: `reader` and `writer` for ops, on top of tables of strings, terms, properties and resources."""

from payload_ir.ir.location import FileLocation, Source

MAGIC = b"ML\xefR"


class BytecodeSource(Source):
    """An input that has no text."""

    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name)
        self.data = data

    def locate(self, offset: int) -> FileLocation:
        return FileLocation(Source(self.name), 0, 0)

    def part(self, start: int, end: int, first_line: int) -> Source:
        return self
