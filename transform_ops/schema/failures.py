"""The two ways in which a transform op fails."""

from __future__ import annotations

from payload_ir.ir.diagnostics import DiagnosticError


class Silenceable(DiagnosticError):
    """The transform does not apply. The payload is sound, so an enclosing op may suppress this and go on."""


class Definite(DiagnosticError):
    """The script is wrong, or the payload may be. Nothing can suppress this."""
