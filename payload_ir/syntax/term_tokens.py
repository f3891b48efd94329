"""The tokens of terms.lark that are not whole terms: sizes, strides and the identifiers of affine expressions."""

from __future__ import annotations

from payload_ir.ir.affine import AffineDim, AffineExpr, AffineSymbol
from payload_ir.ir.types import DYNAMIC
from payload_ir.syntax.literals import natural
from payload_ir.syntax.scanner import GAP, Scanner, token_pattern
from payload_ir.syntax.term_rules import Scalable

ValueUse = tuple[str, int]
"""An SSA name as written, such as `%i` or `%pair#1`, and its offset."""

VALUE_USE = r"%(?:[0-9]++|[A-Za-z_$.-][\w$.-]*+)(?:#[0-9]++)?+"

_VALUE_USE = token_pattern(VALUE_USE)
_NATURAL = token_pattern(r"0x[0-9A-Fa-f]++|[0-9]++")
_SIZE = token_pattern(r"[0-9]++|\?")
_TIMES = token_pattern("x")
_SYMBOL_OF = token_pattern(rf"symbol{GAP}\(")


def optional_natural(scanner: Scanner) -> int | None:
    digits = scanner.match(_NATURAL)
    return None if digits is None else natural(digits)


def optional_stride(scanner: Scanner) -> int | None:
    if scanner.accept("?"):
        return DYNAMIC
    start, sign = scanner.offset, -1 if scanner.accept("-") else 1
    magnitude = optional_natural(scanner)
    if magnitude is None or magnitude >= -DYNAMIC:
        scanner.offset = start
        return None
    return sign * magnitude


def _bare_size(scanner: Scanner) -> int | None:
    start, text = scanner.offset, scanner.match(_SIZE)
    if text is None or text == "?":
        return None if text is None else DYNAMIC
    if natural(text) >= -DYNAMIC:
        raise scanner.error("invalid dimension", start)
    return natural(text)


def _expect_times(scanner: Scanner) -> None:
    if not scanner.match(_TIMES):
        raise scanner.expected("'x' in dimension list")


def optional_size(scanner: Scanner) -> int | None:
    size = _bare_size(scanner)
    if size is not None:
        _expect_times(scanner)
    return size


def optional_scalable_size(scanner: Scanner) -> Scalable | None:
    if not scanner.accept("["):
        return None
    size = _bare_size(scanner)
    if size is None:
        raise scanner.error("invalid dimension")
    if not scanner.accept("]"):
        raise scanner.error("missing ']' closing scalable dimension")
    _expect_times(scanner)
    return Scalable(size)


def optional_no_rank(scanner: Scanner) -> bool | None:
    if not scanner.accept("*"):
        return None
    _expect_times(scanner)
    return True


class DeclaredNames:
    """The dimensions and symbols that an affine map or set lists before its expressions."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._exprs: dict[str, AffineExpr] = {}
        self._num_dims = 0

    def new_dim(self) -> AffineExpr | None:
        dim = self._declare(AffineDim(self._num_dims))
        self._num_dims = len(self._exprs)
        return dim

    def new_symbol(self) -> AffineExpr | None:
        return self._declare(AffineSymbol(len(self._exprs) - self._num_dims))

    def _declare(self, expr: AffineExpr) -> AffineExpr | None:
        start, name = self._scanner.offset, self._scanner.optional_keyword()
        if name in self._exprs:
            raise self._scanner.error(f"redefinition of identifier '{name}'", start)
        return None if name is None else self._exprs.setdefault(name, expr)

    def use(self) -> AffineExpr | None:
        start, name = self._scanner.offset, self._scanner.optional_keyword()
        if name is not None and name not in self._exprs:
            raise self._scanner.error(f"use of undeclared identifier '{name}'", start)
        return None if name is None else self._exprs[name]


class ValueNames:
    """The SSA values in subscripts. Each becomes a dimension, or inside `symbol(...)` a symbol, on its first use."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._exprs: dict[str, AffineExpr] = {}
        self.dims: list[ValueUse] = []
        self.symbols: list[ValueUse] = []

    def use(self) -> AffineExpr | None:
        scanner = self._scanner
        is_symbol = scanner.match(_SYMBOL_OF) is not None
        start, name = scanner.offset, scanner.match(_VALUE_USE)
        if name is None:
            if is_symbol:
                raise scanner.expected("ssa identifier")
            return None
        if is_symbol:
            scanner.expect(")")
        if name not in self._exprs:
            uses = self.symbols if is_symbol else self.dims
            self._exprs[name] = AffineSymbol(len(uses)) if is_symbol else AffineDim(len(uses))
            uses.append((name, start))
        return self._exprs[name]
