"""Mutates the round-trip files and compares the verdicts with mlir-opt's. MUTANTS=1000 tries more for each dialect."""

import os
import random
import re
import subprocess
from pathlib import Path

import payload_ir
from payload_ir.schema.functions import FunctionLike
from payload_ir.syntax.printer import print_op
from tests.support.markers import needs_mlir_opt

DIALECTS = "func arith math index ub cf scf affine memref tensor linalg vector bufferization".split()  # noqa: SIM905
TYPE = re.compile(r"(?:tensor|memref|vector)<[^<>]*(?:<[^<>]*>)?>|\b(?:i1|i8|i32|i64|f16|f32|index)\b(?!\.)")
TYPES = ["i1", "i32", "index", "f32", "vector<4xf32>", "tensor<4xf32>", "tensor<?x4xi32>", "memref<4xf32>"]
VALUE = re.compile(r"%\w+(?:#\d+)?")


def substitute(rng, line, pattern, replace):
    found = list(re.finditer(pattern, line))
    if not found:
        return line
    match = rng.choice(found)
    return line[: match.start()] + replace(match[0]) + line[match.end() :]


def change_operands(rng, line, types):
    """Drops, repeats or swaps an operand, with its type, so that only the op's own rules can object."""
    found = re.fullmatch(r'(.*?"[\w.]+"\()([^)]*)(\).* : \()(.*)(\) -> .*)', line)
    if not found or not all(name in types for name in VALUE.findall(found[2])):
        return line
    operands = VALUE.findall(found[2])
    position = rng.randrange(len(operands) + 1)
    operands[position : position + rng.randrange(2)] = rng.sample(list(types), min(len(types), rng.randrange(2)))
    return f"{found[1]}{', '.join(operands)}{found[3]}{', '.join(map(types.get, operands))}{found[5]}"


def mutants(dialect, count):
    rng = random.Random(dialect)
    parts = Path(__file__).with_name(f"{dialect}.mlir").read_text().split("// -----")
    parts = [part for part in parts if "expected-error" not in part]
    functions = [
        f for part in parts for f in payload_ir.parse(part, allow_unregistered=True).walk(FunctionLike) if f.body.blocks
    ]
    while count:
        function = rng.choice(functions)
        lines = print_op(function, generic=True).splitlines()
        types = {f"%arg{a.position}": str(a.type) for a in function.body.entry.arguments}
        number = rng.randrange(len(lines))
        line = lines[number]
        lines[number] = rng.choice(
            [
                substitute(rng, line, TYPE, lambda _: rng.choice(TYPES)),
                substitute(rng, line, r"(?<=[<x\[ ])\d+(?=[x,\]> ])", lambda n: rng.choice(["0", str(int(n) + 1)])),
                substitute(rng, line, r"\w+ = [^,{}<>\[\]()]+, ", lambda _: ""),
                substitute(rng, line, r"(?<= = )\d+ : i\d+", lambda _: rng.choice(['"text"', "unit", "99 : i64"])),
                *(change_operands(rng, line, types) for _ in range(2)),
            ]
        )
        if lines[number] != line:
            count -= 1
            yield "\n".join(lines)


def our_verdict(text):
    try:
        payload_ir.parse(text, allow_unregistered=True)
    except payload_ir.DiagnosticError as error:
        return error.diagnostics[0].location.position.line
    return "valid"


def their_verdict(text):
    done = subprocess.run(["mlir-opt-22", "--allow-unregistered-dialect"], input=text, capture_output=True, text=True)
    error = re.search(r":(\d+):\d+: error", done.stderr)
    return "valid" if done.returncode == 0 else int(error[1]) if done.returncode == 1 and error else None


@needs_mlir_opt
def test_we_reject_what_mlir_opt_rejects_on_the_same_line():
    texts = [text for dialect in DIALECTS for text in mutants(dialect, int(os.environ.get("MUTANTS", "10")))]
    verdicts = [(our_verdict(text), their_verdict(text), text) for text in texts]
    compared = [verdict for verdict in verdicts if verdict[1] is not None]
    differing = [(ours, theirs, text) for ours, theirs, text in compared if ours != theirs]
    for ours, theirs, text in differing:
        print(ours, theirs, text.splitlines()[min(line for line in (ours, theirs) if line != "valid") - 1])
    valid = sum(theirs == "valid" for _, theirs, _ in compared)
    print(
        f"{len(compared) - len(differing)} of {len(compared)} agree, {valid} valid; "
        f"mlir-opt crashed on {len(verdicts) - len(compared)}"
    )
    assert len(compared) >= 0.9 * len(texts) and 0 < valid < len(compared)
    assert len(differing) <= 0.03 * len(compared)
