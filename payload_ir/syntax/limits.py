"""How much the reader takes. Past a limit comes a short error, before time or memory runs out."""

MAX_REGION_DEPTH = 256
MAX_TERM_DEPTH = 256
"""Of types, attributes and locations inside one another, through aliases too."""
MAX_AFFINE_DEPTH = 512
"""Of the operators of one affine expression."""
MAX_INTEGER_WIDTH = 2**24 - 1
MAX_LITERAL_WIDTH = 8192
"""The widest integer type whose constants are read."""
MAX_ELEMENT_COUNT = 2**63 - 1
"""Of a constant. A splat is stored once, whatever its count."""
MAX_ALIAS_EXPANSION = 2**28
"""The characters by which writing out its aliases may lengthen one type or attribute."""
