"""Random transfers: permuted, broadcast, masked, out of bounds, strided, and with unit dimensions."""

from math import prod


def shaped(kind, shape, element="i32", layout=""):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}{layout}>"


class RandomTransfer:
    """`text` has a `@main` that reads or writes once in `@f`, and prints the vector or the whole storage."""

    def __init__(self, random, *, tensors=0.2, plain=0.3, units=0.25, masks=0.4, at_origin=0.1):
        self.random, self.lines, self.arguments = random, [], []
        self.is_masked, self.at_origin = self.chance(masks), self.chance(at_origin)
        self.is_read, self.on_tensor, is_plain = self.chance(0.5), self.chance(tensors), self.chance(plain)
        size = lambda: 1 if self.chance(units) else random.randint(2, 3)  # noqa: E731
        self.sizes = [size() + self.chance(0.2) for _ in range(random.randint(1, 4))]
        rank = len(self.sizes)
        count = min(random.choice([0, 1, 1, 2, 2, 2, 3, 3, 3]), rank)
        self.dims = list(range(rank - count, rank)) if is_plain else random.sample(range(rank), count)
        while self.is_read and not is_plain and self.chance(0.25):
            self.dims.insert(random.randint(0, len(self.dims)), None)
        self.fits = self.chance(0.5)
        self.shape = [size() if dim is None or not self.fits else min(size(), self.sizes[dim]) for dim in self.dims]
        if self.at_origin and self.chance(0.8):  # about as large as the base
            self.shape = [1 if dim is None else self.sizes[dim] + self.chance(0.2) for dim in self.dims]
        self.text = self._program(self._transfer())

    def chance(self, odds):
        return self.random.random() < odds

    def argument(self, type, definition):
        """A value that `@f` knows nothing of."""
        self.arguments.append((f"%a{len(self.arguments)}", type, definition))
        return self.arguments[-1][0]

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, number):
        text = f"arith.constant {number} : index"
        return self.define(text) if self.at_origin or self.chance(0.6) else self.argument("index", text)

    def _base(self):
        """The storage has a constant shape, and the base is a view of it."""
        steps = [self.random.choice([1, 1, 1, 1, 2]) if not self.on_tensor else 1 for _ in self.sizes]
        self.whole = [size * step for size, step in zip(self.sizes, steps, strict=True)]
        shape = ["?" if self.chance(0.25) else size for size in self.sizes]
        if self.on_tensor:
            type = shaped("tensor", shape)
            return self.argument(type, f"tensor.cast %whole : {shaped('tensor', self.whole)} to {type}"), type
        strides = [step * prod(self.whole[dim + 1 :]) for dim, step in enumerate(steps)]
        layout = f", strided<{strides}>" if self.whole != self.sizes else ""
        view, type = shaped("memref", self.sizes, layout=layout), shaped("memref", shape, layout=layout)
        slice = f"{[0] * len(steps)} {self.sizes} {steps} : {shaped('memref', self.whole)} to {view}"
        self.view = f"%view = memref.subview %whole{slice}"
        return self.argument(type, f"memref.cast %view : {view} to {type}"), type

    def _mask(self):
        pairs = sorted((dim, size) for dim, size in zip(self.dims, self.shape, strict=True) if dim is not None)
        shape = [size for _, size in pairs] or [1]
        type = shaped("vector", shape, "i1")
        if self.chance(0.4):
            return self.argument(type, f"arith.constant dense<{self._nested(shape, 2)}> : {type}")
        sizes = [self.random.choice([size, size, self.random.randint(0, size + 1)]) for size in shape]
        return self.define(f"vector.create_mask {', '.join(map(self.index, sizes))} : {type}")

    def _nested(self, shape, limit):
        if not shape:
            return self.random.randrange(limit)
        return [self._nested(shape[1:], limit) for _ in range(shape[0])]

    def _transfer(self):
        base, type = self._base()
        extents = dict(zip(self.dims, self.shape, strict=True))
        last = [
            size - extents.get(dim, 1) if self.fits or dim not in extents else size + 1
            for dim, size in enumerate(self.sizes)
        ]
        starts = [0 if self.at_origin or self.chance(0.3) else self.random.randint(0, most) for most in last]
        in_bounds = [
            dim is None or (starts[dim] + size <= self.sizes[dim] and self.chance(0.85))
            for dim, size in zip(self.dims, self.shape, strict=True)
        ]
        inputs = ", ".join(f"d{dim}" for dim in range(len(starts)))
        results = ", ".join("0" if dim is None else f"d{dim}" for dim in self.dims)
        attributes = f"in_bounds = {str(in_bounds).lower()}, permutation_map = affine_map<({inputs}) -> ({results})>"
        place, vector = f"{base}[{', '.join(map(self.index, starts))}]", shaped("vector", self.shape)
        tail = f"{f', {self._mask()}' if self.dims and self.is_masked else ''} {{{attributes}}}"
        if self.is_read:
            padding = self.argument("i32", "arith.constant -7 : i32")
            return f"%r = vector.transfer_read {place}, {padding}{tail} : {type}, {vector}", vector
        value = self.argument(vector, f"arith.constant dense<{self._nested(self.shape, 99)}> : {vector}")
        write = f"vector.transfer_write {value}, {place}{tail} : {vector}, {type}"
        return (f"%r = {write}", type) if self.on_tensor else (write, None)

    def _program(self, transfer):
        (op, result), tensor = transfer, shaped("tensor", self.whole)
        names, types, _ = zip(*self.arguments, strict=True)
        contents, vector = f"dense<{self._nested(self.whole, 9999)}>", shaped("vector", self.whole)
        storage = tensor if self.on_tensor else shaped("memref", self.whole)
        origin = ", ".join(["%zero"] * len(self.whole))
        setup = ["%zero = arith.constant 0 : index", "%pad = arith.constant 0 : i32"]
        if self.on_tensor:
            setup += [f"%whole = arith.constant {contents} : {tensor}"]
        else:
            setup += [f"%whole = memref.get_global @storage : {storage}", self.view]
        setup += [f"{name} = {definition}" for name, _, definition in self.arguments]
        call = f"{'%r = ' * bool(result)}func.call @f({', '.join(names)}) : ({', '.join(types)}) -> ({result or ''})"
        if self.is_read:
            show = [f"vector.print %r : {result}"]
        else:
            source, type = ("%r", result) if result else ("%whole", storage)
            show = [f"%all = vector.transfer_read {source}[{origin}], %pad : {type}, {vector}"]
            show += [f"vector.print %all : {vector}"]
        signature = f"({', '.join(map(': '.join, zip(names, types, strict=True)))}) -> ({result or ''})"
        return "\n".join(
            [
                "" if self.on_tensor else f'memref.global "private" @storage : {storage} = {contents}',
                f"func.func @f{signature} {{",
                *self.lines,
                op,
                f"return {f'%r : {result}' if result else ''}",
                "}",
                "func.func @main() {",
                *setup,
                call,
                *show,
                "return",
                "}",
            ]
        )
