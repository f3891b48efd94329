"""Each dialect's entries in `building.shapes.RESULT_SHAPES`: MLIR's `ReifyRankedShapedTypeOpInterface`."""
