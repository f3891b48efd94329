"""The `{-# ... #-}` section at the end of a file, which holds blobs and other tools' settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from payload_ir.ir.attributes import print_name, quote
from payload_ir.ir.elements import HexPrinter, Resource, print_hex
from payload_ir.syntax.element_reader import hex_bytes
from payload_ir.syntax.scanner import Scanner

ExternalResources = dict[str, dict[str, str]]
"""By owner and key, the text of entries that mean nothing here and are printed back."""


class Blobs(dict[str, Resource]):
    """A file's blobs by name. The first mention declares one."""

    def __missing__(self, name: str) -> Resource:
        resource = self[name] = Resource(name)
        return resource


def read_resources(scanner: Scanner, blobs: Blobs, external: ExternalResources) -> None:
    def read_section() -> None:
        start, section = scanner.offset, scanner.keyword()
        if section not in ("dialect_resources", "external_resources"):
            raise scanner.error(f"unknown key '{section}' in file metadata dictionary", start)
        scanner.expect(":")
        scanner.separated(read_blobs if section == "dialect_resources" else read_external, "{}")

    def read_blobs() -> None:
        start, dialect = scanner.offset, _read_key(scanner)
        if dialect != "builtin":
            raise scanner.error(f"unexpected 'resource' section for dialect '{dialect}'", start)
        scanner.separated(lambda: read_blob(scanner, blobs[_read_key(scanner)]), "{}")

    def read_external() -> None:
        entries = external.setdefault(_read_key(scanner), {})
        entries.update(scanner.separated(lambda: _read_external_entry(scanner), "{}"))

    scanner.expect("{-#")
    if not scanner.peek("#-}"):
        scanner.separated(read_section)
    scanner.expect("#-}")


def _read_key(scanner: Scanner) -> str:
    key = scanner.name()
    scanner.expect(":")
    return key


def read_blob(scanner: Scanner, resource: Resource) -> Resource:
    start = scanner.offset
    data = (scanner.cut_string() or hex_bytes(scanner.string())) if scanner.peek('"') else None
    expectation = f"expected hex string blob for key '{resource.name}'"
    if data is None:
        raise scanner.error(expectation, start)
    if len(data) < 4:
        raise scanner.error(f"{expectation} to encode alignment in first 4 bytes", start)
    alignment = int.from_bytes(data[:4], "little")
    if alignment & (alignment - 1):
        problem = f"but got non-power-of-2 value: {alignment}"
        raise scanner.error(f"{expectation} to encode alignment in first 4 bytes, {problem}", start)
    resource.data, resource.alignment = data[4:], alignment
    return resource


def _read_external_entry(scanner: Scanner) -> tuple[str, str]:
    key = _read_key(scanner)
    if scanner.peek("true") or scanner.peek("false"):
        return key, scanner.keyword()
    if scanner.text.startswith('"0x', scanner.offset):
        return key, print_blob(read_blob(scanner, Resource(key)))
    return key, quote(scanner.string())


def print_blob(resource: Resource, digits: HexPrinter = print_hex) -> str:
    return f'"0x{print_hex(resource.alignment.to_bytes(4, "little"))}{digits(resource.data or b"")}"'


def print_resources(
    blobs: Iterable[Resource], external: ExternalResources, digits: HexPrinter, limit: int | None = None
) -> str:
    """The section with a blank line before it, or nothing if it has no entries. Those above `limit` are left out."""
    sizes = {blob: len(print_blob(Resource(""))) + 2 * len(blob.data) for blob in blobs if blob.data is not None}
    builtin = {blob.name: print_blob(blob, digits) for blob, size in sizes.items() if limit is None or size <= limit}
    sections = {"dialect_resources": {"builtin": builtin}, "external_resources": external}
    text = _print_groups(sections, "  ", limit)
    return f"\n{{-#\n{text}\n#-}}\n" if sizes or any(external.values()) else ""


def _print_groups(groups: Mapping[str, object], indent: str, limit: int | None) -> str:
    lines = []
    for key, value in groups.items():
        if not isinstance(value, Mapping):
            if limit is None or len(str(value)) <= limit:
                lines.append(f"{indent}{print_name(key)}: {value}")
        elif inner := _print_groups(value, indent + "  ", limit):
            lines.append(f"{indent}{print_name(key)}: {{\n{inner}\n{indent}}}")
    return ",\n".join(lines)
