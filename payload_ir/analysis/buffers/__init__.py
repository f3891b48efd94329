"""Which buffers alias, which ops access them, how long they live, and what calls do with them.

`AliasAnalysis` follows buffers through one function, and `FunctionSummaries` lets it see through calls. `ModRef` and
`Lifetimes` build on both. They know an op by its effects and interfaces, so a plugin's ops take part.
"""

from typing import TYPE_CHECKING

from payload_ir.analysis.buffers.accesses import (
    accessed,
    buffers_among,
    freed_by,
    is_buffer,
    shifts_address,
    stored_by,
    viewed,
    without_views,
)
from payload_ir.lazy import lazy_exports

if TYPE_CHECKING:
    from payload_ir.analysis.buffers.aliasing import AliasAnalysis, Origin
    from payload_ir.analysis.buffers.cached import CachedSummaries
    from payload_ir.analysis.buffers.lifetimes import Lifetimes
    from payload_ir.analysis.buffers.mod_ref import ModRef
    from payload_ir.analysis.buffers.summaries import FunctionSummaries
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "AliasAnalysis": f"{__name__}.aliasing",
            "CachedSummaries": f"{__name__}.cached",
            "FunctionSummaries": f"{__name__}.summaries",
            "Lifetimes": f"{__name__}.lifetimes",
            "ModRef": f"{__name__}.mod_ref",
            "Origin": f"{__name__}.aliasing",
        },
    )

__all__ = [
    "AliasAnalysis", "CachedSummaries", "FunctionSummaries", "Lifetimes", "ModRef", "Origin", "accessed",
    "buffers_among", "freed_by", "is_buffer", "shifts_address", "stored_by", "viewed", "without_views",
]  # fmt: skip
