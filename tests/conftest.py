import gc
import os
import sys

# Hundreds of tests start a Python process, and each would compile the packages again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# IR is made of many small objects, which the collector would otherwise scan again and again.
gc.set_threshold(50_000)
