"""Applies transform scripts to payload IR."""

from typing import TYPE_CHECKING

from interpreter.api.applying import TransformError, apply
from payload_ir.lazy import lazy_exports

if TYPE_CHECKING:
    from interpreter.api.builder import ScriptBuilder
    from interpreter.api.session import Handle, Session
    from interpreter.check.api import check_script
    from interpreter.check.report import CheckReport
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "CheckReport": "interpreter.check.report",
            "Handle": "interpreter.api.session",
            "ScriptBuilder": "interpreter.api.builder",
            "Session": "interpreter.api.session",
            "check_script": "interpreter.check.api",
        },
    )

__all__ = ["CheckReport", "Handle", "ScriptBuilder", "Session", "TransformError", "apply", "check_script"]
