"""Operations, blocks, values, types, attributes, locations and diagnostics."""
