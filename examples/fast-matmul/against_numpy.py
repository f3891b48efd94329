"""Times the last step of docs/fast-matmul.md next to numpy, on as many threads as OPENBLAS_NUM_THREADS gives numpy."""

import os
from pathlib import Path

import numpy as np

import interpreter
import payload_ir
from payload_ir.native import Contender, time_interleaved

here = Path(__file__).parent
module = payload_ir.load(here / "matmul.mlir")
interpreter.apply(module, here / "steps.mlir", entry_point="threads")
matmul = payload_ir.jit(module, "matmul", threads=int(os.environ.get("OPENBLAS_NUM_THREADS", 0)) or None)

a, b, c = np.random.default_rng(0).random((3, 512, 512), np.float32)
np.testing.assert_allclose(matmul(a, b, c), c + a @ b, rtol=1e-4)

# One after the other: each side's threads spin for a while after a call, and would slow the other's.
for name, call in {"compiled": lambda: matmul(a, b, c), "numpy": lambda: c + a @ b}.items():
    (timing,) = time_interleaved([Contender(call)])
    print(f"{name:9}{timing}")
