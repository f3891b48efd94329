"""Random chains of elementwise ops on complex tensors. numpy computes along, and keeps them well conditioned."""

import numpy as np

OPS = {
    "complex.re": np.real,
    "complex.im": np.imag,
    "complex.abs": np.abs,
    "complex.angle": np.angle,
    "complex.neg": np.negative,
    "complex.conj": np.conj,
    "complex.sign": lambda z: np.where(z == 0, z, z / np.abs(z)),
    "complex.sqrt": np.sqrt,
    "complex.rsqrt": lambda z: 1 / np.sqrt(z),
    "complex.exp": np.exp,
    "complex.expm1": np.expm1,
    "complex.log": np.log,
    "complex.log1p": lambda z: np.where(abs(z) < 1e-10, z, np.log1p(z)),
    "complex.sin": np.sin,
    "complex.cos": np.cos,
    "complex.tan": np.tan,
    "complex.tanh": np.tanh,
    "complex.eq": np.equal,
    "complex.neq": np.not_equal,
    "complex.add": np.add,
    "complex.sub": np.subtract,
    "complex.mul": np.multiply,
    "complex.div": np.divide,
    "complex.pow": np.power,
    "complex.atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)),
}
NAMES = list(OPS)
TO_REAL, COMPARISONS, BINARY = NAMES[:4], NAMES[17:19], NAMES[17:]

NUMBER, TENSOR = "complex<f64>", "tensor<3xcomplex<f64>>"
INPUTS = np.array([[0.3 + 1.1j, -1.2 + 0.4j, 0.7 - 0.6j], [-0.5 - 0.9j, 1.4 + 0.2j, -0.1 + 3.5j]])

_UNDOING = {
    "complex.add": "complex.sub", "complex.sub": "complex.add", "complex.exp": "complex.log",
    "complex.log": "complex.exp", "complex.neg": "complex.neg", "complex.conj": "complex.conj",
}  # fmt: skip
"""An op is often followed by one that tempts a fold."""


def complex_program(random, steps=10):
    """The text of `@f`, and what it returns for `INPUTS`."""
    values, lines = {"%t0": INPUTS[0], "%t1": INPUTS[1]}, []
    name, second = None, "%t0"
    while len(lines) < steps:
        if name in _UNDOING and random.random() < 0.5:
            name, first = _UNDOING[name], [*values][-1]
        else:
            name, first, second = random.choice(NAMES), random.choice([*values][-3:]), random.choice([*values])
        body, compute = _formula(random, name)
        if (result := _if_well_conditioned(compute, values[first], values[second])) is not None:
            lines.append(f"%t{len(values)} = {_generic(first, second, body)}")
            values[f"%t{len(values)}"] = result
    returned = [*values][-3:]
    types = ", ".join([TENSOR] * len(returned))
    head = f"func.func @f(%t0: {TENSOR}, %t1: {TENSOR}) -> ({types}) {{\n%empty = tensor.empty() : {TENSOR}"
    return "\n".join([head, *lines, f"return {', '.join(returned)} : {types}\n}}"]), [values[it] for it in returned]


def _formula(random, name):
    """Ops that make `%r` of `%z` and `%w`, and the same in numpy."""
    function, applied = OPS[name], f"{name} {'%z, %w' if name in BINARY else '%z'} : {NUMBER}"
    if name in TO_REAL:
        body = f"%x = {applied}\n%y = complex.im %w : {NUMBER}\n%r = complex.create %x, %y : {NUMBER}"
        return body, lambda z, w: function(z) + 1j * w.imag
    real, imaginary = random.choice([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (-0.5, 2.0)])
    constant, number = f"%c = complex.constant [{real}, {imaginary}] : {NUMBER}", complex(real, imaginary)
    if name in COMPARISONS:
        body = f"{constant}\n%x = {applied}\n%r = arith.select %x, %c, %w : {NUMBER}"
        return body, lambda z, w: np.where(function(z, w), number, w)
    if name not in BINARY:
        return f"%r = {applied}", lambda z, w: function(z)
    if random.random() < 0.3:
        return f"{constant}\n%r = {name} %z, %c : {NUMBER}", lambda z, w: function(z, number)
    return f"%r = {applied}", function


def _if_well_conditioned(compute, z, w):
    """None near a pole or a branch cut, and where a small error in an operand grows much."""
    with np.errstate(all="ignore"):
        result = compute(z, w)
        nudges = [1e-8 * 1j**turn for turn in range(4)]
        nearby = [compute(z + nudge, w) for nudge in nudges] + [compute(z, w + nudge) for nudge in nudges]
        return result if np.abs(result).max() < 20 and np.abs(nearby - result).max() < 1e-7 else None


def _generic(first, second, body):
    maps = ", ".join(["affine_map<(i) -> (i)>"] * 3)
    return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
ins({first}, {second} : {TENSOR}, {TENSOR}) outs(%empty : {TENSOR}) {{
^bb0(%z: {NUMBER}, %w: {NUMBER}, %unused: {NUMBER}):
{body}
linalg.yield %r : {NUMBER}
}} -> {TENSOR}"""
