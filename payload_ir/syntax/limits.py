"""How much the reader takes. Past a limit comes a short error, before time or memory runs out."""

MAX_FILE_SIZE = 2**33
MAX_LINES = 2**22
MAX_OPS = 1_000_000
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
MAX_LISTED_NUMBERS = 2**22
"""Of one constant that is written as a list. Hexadecimal text is bounded by the size of the file alone."""
MAX_LISTED_BYTES = 2**28
MAX_ALIAS_EXPANSION = 2**26
"""The characters that all the uses of aliases in a file may stand for."""
ALIAS_EXPANSION_FACTOR = 32
"""A large file's aliases may stand for this many times its own length instead."""
