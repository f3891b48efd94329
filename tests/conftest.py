import os
import sys

# Hundreds of tests start a Python process, and each would compile the packages again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
