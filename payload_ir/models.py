"""Every table through which an op says how it behaves, with what it takes to write a model for each.

`@TABLE.of(OpClass)` registers a model. Each name is imported on first use, so a plugin loads only what it needs.

    Table               Model                               In MLIR
    FOLDS               (op) -> Folded                      fold
    IN_PLACE_FOLDS      (op, rewriter) -> bool              a fold that updates its op
    CONSTANTS           (attribute, type) -> op or None     materializeConstant
    PATTERNS            (op, rewriter) -> bool              getCanonicalizationPatterns
    RESULT_SHAPES       (op, builder) -> ResultShapes       ReifyRankedShapedTypeOpInterface
    VALUE_FACTS         (op, value, facts)                  ValueBoundsOpInterface, for an index
    SIZE_FACTS          (op, size, facts)                   ValueBoundsOpInterface, for a dimension
    IS_VALID            (op) -> bool: it surely can't fault ConditionallySpeculatable
    TILINGS             a subclass of Tiling                TilingInterface
    BUFFERIZATIONS      a subclass of Bufferization         BufferizableOpInterface
    VECTORIZATIONS      a subclass of Vectorization
    AFFINE_TO_STANDARD  (op, builder) -> bool               populateAffineToStdConversionPatterns
    TO_LLVM             (op, LLVMBuilder) -> bool           ConvertToLLVMPatternInterface
    EVALUATORS          (op) -> Evaluator, on the bits of scalars
    SEMANTICS           (op, frame) -> Results
    BRANCHES            (op, frame) -> Jump
    SIZING_RULES        (op, sizing), which guides the inputs that a check draws
"""

from typing import TYPE_CHECKING

from payload_ir.lazy import lazy_imports

if TYPE_CHECKING:
    from payload_ir.analysis.evaluation.table import EVALUATORS, Evaluator, Poisoned, Undefined
    from payload_ir.analysis.indices.bounds.facts import SIZE_FACTS, VALUE_FACTS, Facts, Size
    from payload_ir.analysis.indices.footprints import KnownSize
    from payload_ir.analysis.speculation.requirements import IS_VALID
    from payload_ir.dialects.cf import Jump
    from payload_ir.execution.equivalence.sizing import SIZING_RULES, Role, Sizing
    from payload_ir.execution.machine.access import check_same_shape
    from payload_ir.execution.machine.buffers import Buffer
    from payload_ir.execution.machine.cells import Cells, decode, encode, make_cells, number_of
    from payload_ir.execution.machine.core import BRANCHES, SEMANTICS, Frame, Results
    from payload_ir.execution.machine.faults import FaultKind, Trap, Unsupported
    from payload_ir.rewriting.conversion import ConversionBuilder, ConversionPatterns
    from payload_ir.rewriting.folding import CONSTANTS, FOLDS, IN_PLACE_FOLDS, Folded
    from payload_ir.schema.models import ModelTable
    from payload_ir.transforms.bufferization.buffer_types import BufferTypes
    from payload_ir.transforms.bufferization.buffers import Buffers
    from payload_ir.transforms.bufferization.model import MODELS as BUFFERIZATIONS
    from payload_ir.transforms.bufferization.model import Alias, AnalysisState, OneShotAnalysisState
    from payload_ir.transforms.bufferization.model import DestinationModel as DestinationBufferization
    from payload_ir.transforms.bufferization.model import Model as Bufferization
    from payload_ir.transforms.bufferization.model import ReaderModel as ReaderBufferization
    from payload_ir.transforms.bufferization.model import ViewModel as ViewBufferization
    from payload_ir.transforms.building.shapes import RESULT_SHAPES, ResultShapes
    from payload_ir.transforms.canonicalization.tables import PATTERNS
    from payload_ir.transforms.conversion.affine_to_standard import AFFINE_TO_STANDARD
    from payload_ir.transforms.conversion.llvm_common import TO_LLVM, Descriptor, LLVMBuilder, element_address, map_rows
    from payload_ir.transforms.tiling.model import TILINGS, Cut, Tiled, Tiling
    from payload_ir.transforms.vectorization.model import VECTORIZATIONS, Vectorization
    from payload_ir.transforms.vectorization.options import Options as VectorizationOptions
else:
    __getattr__ = lazy_imports(__name__)

__all__ = [  # noqa: RUF022 - by concern
    "ModelTable",
    "FOLDS", "IN_PLACE_FOLDS", "CONSTANTS", "PATTERNS", "Folded",
    "RESULT_SHAPES", "ResultShapes",
    "VALUE_FACTS", "SIZE_FACTS", "Facts", "Size", "IS_VALID",
    "TILINGS", "Tiling", "Tiled", "Cut", "KnownSize",
    "BUFFERIZATIONS", "Bufferization", "DestinationBufferization", "ReaderBufferization", "ViewBufferization",
    "Alias", "AnalysisState", "OneShotAnalysisState", "Buffers", "BufferTypes",
    "VECTORIZATIONS", "Vectorization", "VectorizationOptions",
    "AFFINE_TO_STANDARD", "ConversionPatterns", "ConversionBuilder",
    "TO_LLVM", "LLVMBuilder", "Descriptor", "element_address", "map_rows",
    "EVALUATORS", "Evaluator", "Poisoned", "Undefined",
    "SEMANTICS", "BRANCHES", "Frame", "Results", "Jump", "Buffer", "Cells", "Trap", "FaultKind", "Unsupported",
    "check_same_shape", "decode", "encode", "make_cells", "number_of",
    "SIZING_RULES", "Sizing", "Role",
]  # fmt: skip
