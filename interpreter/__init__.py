"""Applies transform scripts to payload IR."""

TYPE_CHECKING = False  # importing `typing` would take longer than all else before Ctrl-C is caught

if TYPE_CHECKING:
    from interpreter.api.applying import TransformError, apply
    from interpreter.api.builder import ScriptBuilder
    from interpreter.api.checking import check_script
    from interpreter.api.session import Handle, Session
    from interpreter.check.report import CheckReport
    from interpreter.tuning.api import tune
    from interpreter.tuning.results import TuningResult
else:
    _HOMES = {
        "CheckReport": "interpreter.check.report",
        "Handle": "interpreter.api.session",
        "ScriptBuilder": "interpreter.api.builder",
        "Session": "interpreter.api.session",
        "TransformError": "interpreter.api.applying",
        "TuningResult": "interpreter.tuning.results",
        "apply": "interpreter.api.applying",
        "check_script": "interpreter.api.checking",
        "tune": "interpreter.tuning.api",
    }

    def __getattr__(name):
        """Nothing is imported up front, so that the command can catch Ctrl-C from its first moments."""
        from payload_ir.lazy import lazy_exports

        return lazy_exports(__name__, _HOMES)(name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "CheckReport",
    "Handle",
    "ScriptBuilder",
    "Session",
    "TransformError",
    "TuningResult",
    "apply",
    "check_script",
    "tune",
]
