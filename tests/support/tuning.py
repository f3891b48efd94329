"""A small payload, and scripts whose one knob tells the op of `mischief.py` what to do to it."""

import json
from pathlib import Path

MISCHIEF = Path(__file__).parents[1] / "interpreter/tuning/mischief.py"
PAYLOAD = """
func.func @f(%a: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %x = memref.load %a[%i] : memref<8xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %a[%i] : memref<8xf32>
  }
  return
}
func.func @other(%x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}"""


def script(body):
    return f"""
!op = !transform.any_op
!any = !transform.any_param
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !op) {{
    {body}
    transform.yield
  }}
}}"""


def mischievous_script(folder, deeds):
    return script(f"""%deed = transform.tune.knob<"deed"> options = {json.dumps(deeds)} -> !any
    transform.misbehave %root, %deed {{folder = "{folder}"}} : !op, !any""")


def write_problem(folder, deeds):
    """Gives the arguments that search it."""
    (folder / "payload.mlir").write_text(PAYLOAD)
    (folder / "script.mlir").write_text(mischievous_script(folder, deeds))
    return [folder / "payload.mlir", "--transform", folder / "script.mlir", "--plugin", MISCHIEF, "--tune", "f"]


def logged(folder):
    """For each time that a worker applied the script: the deed and the worker's process. Its plugin is a copy."""
    lines = (folder / "log").read_text().splitlines() if (folder / "log").exists() else []
    return [(deed, int(worker)) for deed, worker, plugin in map(str.split, lines) if plugin != str(MISCHIEF)]
