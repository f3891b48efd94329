"""The chains of `payloads.py` with more kinds of op, with tensors that have several users, and on floats too."""

import re

from tests.generators.payloads import KINDS, Payload, Tensor, dims, tensor_type, typed

COMBINERS = ["addi", "addi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori"]
FLOAT_OPS = {"addi": "addf", "subi": "subf", "muli": "mulf", "maxsi": "maximumf", "minsi": "minimumf"}


def on_floats(text):
    """The same program on f64, in which its small whole numbers stay exact. None if an op has no float form."""
    text = re.sub(r"(constant -?\d+) : i32", r"\1.0 : i32", text)
    text = re.sub(
        r"%count = (arith.index_cast %at : index to) i32", r"%n = \1 i64 %count = arith.sitofp %n : i64 to i32", text
    )
    text = re.sub(rf"\b({'|'.join(FLOAT_OPS)})\b", lambda found: FLOAT_OPS[found[0]], text).replace("i32", "f64")
    return None if re.search(r"arith\.(m..ui|andi|x?ori|cmpi|divsi|trunci)|f64 to index", text) else text


class VariedPayload(Payload):
    def __init__(self, random, kinds=None):
        self._tensors, self._side_results = [], []
        super().__init__(random, kinds or VARIED_KINDS)
        self.results += self._side_results
        self._floats = random.random() < 0.35 and on_floats(super().text)

    @property
    def text(self):
        return self._floats or super().text

    def inputs(self):
        return [(each // 3).astype(float) if self._floats else each for each in super().inputs()]

    @property
    def main(self):
        """A function that calls `@f` on the inputs, and prints each element of the results."""
        element = "f64" if self._floats else "i32"
        lines = ["%c0 = arith.constant 0 : index", f"%pad = arith.constant {'0.0' if self._floats else 0} : i32"]
        for each, array in zip(self.arguments, self.inputs(), strict=True):
            static = tensor_type(each.shape)
            lines += [f"{each.name}_ = arith.constant dense<{array.tolist()}> : {static}"]
            lines += [f"{each.name} = tensor.cast {each.name}_ : {static} to {each.type}"]
        names, types = typed(*self.arguments).split(" : ")
        results = ", ".join(each.type for each in self.results)
        lines += [f"%r:{len(self.results)} = call @f({names}) : ({types}) -> ({results})"]
        for n, each in enumerate(self.results):
            lanes = tensor_type(each.shape).replace("tensor", "vector")
            origin = ", ".join(["%c0"] * len(each.shape))
            lines += [f"%p{n} = vector.transfer_read %r#{n}[{origin}], %pad : {each.type}, {lanes}"]
            lines += [f"vector.print %p{n} : {lanes}"]
        return "\n  ".join(["func.func @main() {", *lines, "return"]).replace("i32", element) + "\n}\n"

    # Parts

    def argument(self, shape, static_from=None):
        """Sometimes a tensor that is already in use."""
        known = [each for each in self._tensors if each.shape == tuple(shape)]
        if known and static_from is None and self.random.random() < 0.3:
            return self.random.choice(known)
        self._tensors.append(super().argument(shape, static_from))
        return self._tensors[-1]

    def emit(self, text, shape=(), type=""):
        made = super().emit(text, shape, type)
        if text.startswith("linalg.") and type:
            self._tensors.append(made)
        return made

    def mark(self, loops, reductions=()):
        return "{}"

    def with_body(self, inputs, inits, indices, loops, body, reductions=()):
        """The body has the arguments `%in0`... and `%old0`..., and computes `%new0`... Gives the first result."""
        maps = ", ".join(f"affine_map<({', '.join(dims(range(loops)))}) -> ({', '.join(each)})>" for each in indices)
        kinds = ", ".join('"reduction"' if loop in reductions else '"parallel"' for loop in range(loops))
        arguments = [f"%in{n}: i32" for n in range(len(inputs))] + [f"%old{n}: i32" for n in range(len(inits))]
        yielded = [Tensor(f"%new{n}", (), "i32") for n in range(len(inits))]
        results = [init._replace(name=f"%v{len(self.lines)}_{n}") for n, init in enumerate(inits)]
        head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        lines = [
            f"{', '.join(each.name for each in results)} = {head} ins({typed(*inputs)}) outs({typed(*inits)}) {{",
            f"^bb0({', '.join(arguments)}):",
            *body,
            f"linalg.yield {typed(*yielded)}",
        ]
        self.lines.append("\n    ".join(lines) + f"\n  }} -> ({', '.join(each.type for each in inits)})")
        self._tensors += results
        self._side_results += [each for each in results[1:] if self.random.random() < 0.8]
        return results[0]

    def reduced(self, source):
        """The dimensions that a reduction keeps, and those that it drops."""
        rank = len(source.shape)
        kept = self.random.sample(range(rank), self.random.randrange(rank))
        return kept, [dim for dim in range(rank) if dim not in kept]

    def unless_scalar(self, result, source):
        """The chain goes on from tensors that have dimensions."""
        if result.shape:
            return result
        return self.generic([source, result], self.init(source.shape), [(d := self.every(source)), [], d], len(d))

    def every(self, source):
        return dims(range(len(source.shape)))

    def batch_of_one(self, source):
        shape, type = [1, *source.shape], tensor_type([1, *source.shape])
        text = f"tensor.expand_shape {self.static(source).name} [[0, 1], [2], [3]] output_shape {shape}"
        return self.emit(f"{text} : {tensor_type(source.shape)} into {type}", shape, type)

    # Kinds of op

    def two_results(self, source):
        """An elementwise result, and beside it a reduction or a transpose."""
        every, (kept, dropped) = self.every(source), self.reduced(source)
        if self.random.random() < 0.5:
            kept, dropped = dropped + kept, []
        inits = [self.init(source.shape), self.init([source.shape[dim] for dim in kept])]
        body = ["%new0 = arith.subi %in0, %old0 : i32"]
        body += [f"%new1 = arith.{self.random.choice(COMBINERS)} %old1, %{self.random.choice(['in0', 'new0'])} : i32"]
        return self.with_body([source], inits, [every, every, dims(kept)], len(every), body, dropped)

    def two_reductions(self, source):
        """Independent ones, or a maximum with its position."""
        every, (kept, dropped) = self.every(source), self.reduced(source)
        inits = [self.init([source.shape[dim] for dim in kept]) for _ in range(2)]
        body = [f"%new{n} = arith.{self.random.choice(COMBINERS)} %in0, %old{n} : i32" for n in range(2)]
        if self.random.random() < 0.3:
            body = [f"%at = linalg.index {dropped[0]} : index", "%count = arith.index_cast %at : index to i32"]
            body += ["%more = arith.cmpi sgt, %in0, %old0 : i32", "%new0 = arith.maxsi %in0, %old0 : i32"]
            body += ["%new1 = arith.select %more, %count, %old1 : i32"]
        result = self.with_body([source], inits, [every, dims(kept), dims(kept)], len(every), body, dropped)
        return self.unless_scalar(result, source)

    def shifted_reduction(self, source):
        """Of terms that are not neutral where the input is."""
        every, (kept, dropped) = self.every(source), self.reduced(source)
        other = self.argument([source.shape[dim] for dim in kept])
        body = [f"%x = arith.{self.random.choice(['addi', 'subi', 'muli', 'maxsi'])} %in0, %in1 : i32"]
        body += [f"%new0 = arith.{self.random.choice(COMBINERS)} %x, %old0 : i32"]
        indices = [every, dims(kept), dims(kept)]
        result = self.with_body([source, other], [self.init(other.shape)], indices, len(every), body, dropped)
        return self.unless_scalar(result, source)

    def named_reduction(self, source):
        source, (kept, dropped) = self.static(source), self.reduced(source)
        init = self.static(self.init([source.shape[dim] for dim in sorted(kept)]))
        text = f"linalg.reduce {{ arith.{self.random.choice(COMBINERS)} }} ins({typed(source)}) outs({typed(init)})"
        return self.unless_scalar(self.emit(f"{text} dimensions = {dropped}", init.shape, init.type), source)

    def named_elementwise(self, source):
        name = self.random.choice(["add", "sub", "mul", "max", "copy"])
        inputs = [source] if name == "copy" else [source, self.argument(source.shape)]
        return self.named(name, inputs, self.init(source.shape), 0, ())

    def transpose(self, source):
        source, order = self.static(source), self.random.sample(range(len(source.shape)), len(source.shape))
        init = self.static(self.init([source.shape[dim] for dim in order]))
        text = f"linalg.transpose ins({typed(source)}) outs({typed(init)}) permutation = {order}"
        return self.emit(text, init.shape, init.type)

    def product(self, source):
        *outer, depth = source.shape
        if len(outer) > 2:
            return self.reduction(source)
        columns = [self.size()] * (len(outer) == 2)
        other = self.argument([*outer[:-1], depth, *columns])
        name = ["dot", "matvec", "batch_matmul"][len(outer)]
        return self.unless_scalar(self.named(name, [source, other], self.init(outer + columns), 0, ()), source)

    def named_convolution(self, source):
        if len(source.shape) < 3:
            if self.random.random() < 0.7:
                return self.named_convolution(self.broadcast(source))
            taps = [self.random.randint(1, min(3, size)) for size in source.shape]
            init = self.init([size - count + 1 for size, count in zip(source.shape, taps, strict=True)])
            return self.named(f"conv_{len(taps)}d", [source, self.argument(taps)], init, 0, ())
        if len(source.shape) > 3:
            return self.reduction(source)
        (batch, length, channels), features = source.shape, self.size()
        stride, dilation = self.random.randint(1, 2), self.random.randint(1, 2)
        taps = self.random.randint(1, min(3, (length - 1) // dilation + 1))
        count = (length - 1 - (taps - 1) * dilation) // stride + 1
        name, window, depth = self.random.choice(
            [
                ("conv_1d_nwc_wcf", [taps, channels, features], features),
                ("depthwise_conv_1d_nwc_wc", [taps, channels], channels),
                (f"pooling_nwc_{self.random.choice(['sum', 'max', 'min'])}", [taps], channels),
            ]
        )
        steps = f"{{strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>}}"
        kernel, init = self.argument(window), self.init([batch, count, depth])
        text = f"linalg.{name} {steps} ins({typed(source, kernel)}) outs({typed(init)}) -> {init.type}"
        return self.emit(text, init.shape, init.type)

    def image_convolution(self, source):
        """With two windows, of which one often has size 1."""
        if len(source.shape) < 3:
            return self.image_convolution(self.broadcast(source))
        if len(source.shape) > 3:
            return self.reduction(source)
        (*lengths, channels), image = source.shape, self.batch_of_one(source)
        taps = [self.random.randint(1, min(2, length)) for length in lengths]
        strides = [self.random.choice([1, 2, 8]) for _ in lengths]
        counts = [(length - tap) // stride + 1 for length, tap, stride in zip(lengths, taps, strides, strict=True)]
        name, window = self.random.choice(
            [
                ("conv_2d_nhwc_hwcf", [*taps, channels, channels]),
                ("depthwise_conv_2d_nhwc_hwc", [*taps, channels]),
                ("pooling_nhwc_max", taps),
            ]
        )
        kernel, init = self.argument(window), self.init([1, *counts, channels])
        text = f"linalg.{name} {{strides = dense<{strides}> : tensor<2xi64>}} ins({typed(image, kernel)})"
        return self.emit(f"{text} outs({typed(init)}) -> {init.type}", init.shape, init.type)

    def features_first_convolution(self, source):
        """With three taps where the image has room for them, as Winograd's algorithm needs."""
        if len(source.shape) < 3:
            return self.features_first_convolution(self.broadcast(source))
        if len(source.shape) > 3:
            return self.reduction(source)
        (*lengths, channels), features = source.shape, self.random.randint(1, 3)
        taps = [3 if length >= 3 else 1 for length in lengths]
        counts = [length - tap + 1 for length, tap in zip(lengths, taps, strict=True)]
        inputs = [self.batch_of_one(source), self.static(self.argument([features, *taps, channels]))]
        return self.named("conv_2d_nhwc_fhwc", inputs, self.static(self.init([1, *counts, features])), 0, ())

    def diagonal(self, source):
        """Reads a diagonal, or writes one and keeps the rest of the init."""
        every = self.every(source)
        twice, square = [*every, every[0]], [*source.shape, source.shape[0]]
        if len(every) < 3 and self.random.random() < 0.5:
            return self.generic([source], self.init(square), [every, twice], len(every))
        return self.generic([source, self.argument(square)], self.init(source.shape), [every, twice, every], len(every))

    def scatter(self, source):
        """Writes a part of its init, or some elements more than once."""
        (*batch, length), (*outer, last) = source.shape, self.every(source)
        index, size, dropped = self.random.choice(
            [
                (f"{last} * 2", 2 * length, ()),
                (f"{last} + 1", length + 2, ()),
                (f"{last} floordiv 2", length, [len(outer)]),
            ]
        )
        indices = [[*outer, last], [*outer, index]]
        return self.generic([source], self.init([*batch, size]), indices, len(outer) + 1, dropped)

    def lookup(self, source, table=None):
        """The body reads a tensor that is not an operand."""
        every = self.every(source)
        table, init = table or self.argument(source.shape), self.init(source.shape)
        body = [f"%i{dim} = linalg.index {dim} : index" for dim in range(len(every))]
        dim, subscripts = self.random.randrange(len(every)), [f"%i{dim}" for dim in range(len(every))]
        size = source.shape[dim]
        moved = self.random.choice(["i", f"{size - 1} - i", "i floordiv 2", f"(i + 1) mod {size}", "0"])
        body += [f"%moved = affine.apply affine_map<(i) -> ({moved})>({subscripts[dim]})"]
        subscripts[dim] = "%moved"
        body += [f"%x = tensor.extract {table.name}[{', '.join(subscripts)}] : {table.type}"]
        return self.with_body(
            [source], [init], [every, every], len(every), [*body, "%new0 = arith.addi %x, %in0 : i32"]
        )

    def division(self, source):
        """By a tensor of odd numbers, so that only padding could make it divide by zero."""
        every, body = self.every(source), [f"%new0 = arith.ori %in0, {self.emit('arith.constant 1 : i32').name} : i32"]
        odd = self.with_body([self.argument(source.shape)], [self.init(source.shape)], [every] * 2, len(every), body)
        body = ["%new0 = arith.divsi %in0, %in1 : i32"]
        return self.with_body([source, odd], [self.init(source.shape)], [every] * 3, len(every), body)

    def insertion(self, source):
        source, offsets = self.static(source), [self.random.randint(0, 2) for _ in source.shape]
        strides = [self.random.choice([1, 1, 1, 2]) for _ in offsets]
        dest = self.init([at + size * step for at, size, step in zip(offsets, source.shape, strides, strict=True)])
        text = f"tensor.insert_slice {source.name} into {dest.name}{offsets} {list(source.shape)} {strides}"
        return self.emit(f"{text} : {tensor_type(source.shape)} into {dest.type}", dest.shape, dest.type)


VARIED_KINDS = [
    *KINDS,
    Payload.elementwise,
    Payload.matmul,
    VariedPayload.two_results,
    VariedPayload.two_reductions,
    VariedPayload.shifted_reduction,
    VariedPayload.named_reduction,
    VariedPayload.named_elementwise,
    VariedPayload.transpose,
    VariedPayload.product,
    VariedPayload.named_convolution,
    VariedPayload.image_convolution,
    VariedPayload.features_first_convolution,
    VariedPayload.features_first_convolution,
    VariedPayload.diagonal,
    VariedPayload.scatter,
    VariedPayload.lookup,
    VariedPayload.division,
    VariedPayload.insertion,
]
