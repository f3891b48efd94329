"""Random single vector ops, each in a function of its operands."""

import re
from math import prod

INTEGER_KINDS = ("add", "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor")
FLOAT_KINDS = ("add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf")


def type_of(dims, element):
    """A dimension is a number, or a string such as "[2]" if it is scalable."""
    return f"vector<{''.join(f'{dim}x' for dim in dims)}{element}>"


def type_or_scalar(dims, element):
    return type_of(dims, element) if dims else element


class VectorOp:
    """Each method without an underscore draws an op of that name."""

    def __init__(self, random, name, *, scalable=False):
        self.random, self.scalable = random, scalable
        self.element = random.choice(["f32", "f64", "i32", "i64"])
        self.inputs, self.lines = [], []
        op, *self.results = getattr(self, name)()
        self.lines.append(f"%r:{len(self.results)} = {op}")

    def function(self, name="f"):
        arguments = ", ".join(f"%a{number}: {type}" for number, type in enumerate(self.inputs))
        values, types = ", ".join(f"%r#{number}" for number in range(len(self.results))), ", ".join(self.results)
        body = "\n  ".join(self.lines)
        return f"func.func @{name}({arguments}) -> ({types}) {{\n  {body}\n  return {values} : {types}\n}}\n"

    def printing_call(self, name):
        """Ops that call the function on constants, and print its results."""
        lines = [f"%{name}_{at} = arith.constant {self._literal(type)} : {type}" for at, type in enumerate(self.inputs)]
        arguments = ", ".join(f"%{name}_{at}" for at in range(len(self.inputs)))
        signature = f"({', '.join(self.inputs)}) -> ({', '.join(self.results)})"
        lines.append(f"%{name}:{len(self.results)} = call @{name}({arguments}) : {signature}")
        return "\n".join(lines + [f"vector.print %{name}#{at} : {type}" for at, type in enumerate(self.results)]) + "\n"

    def _literal(self, type):
        """Small whole numbers, so that no order of additions rounds."""
        *shape, element = re.findall(r"\d+(?=x)|index|[if]\d+", type)

        def nested(shape):
            if shape:
                return f"[{', '.join(nested(shape[1:]) for _ in range(int(shape[0])))}]"
            if element == "i1":
                return self.random.choice(["true", "true", "false"])
            return f"{self.random.choice([-2, -1, 1, 2, 4])}{'.0' * element.startswith('f')}"

        return f"dense<{nested(shape)}>" if type.startswith("vector") else nested([])

    def _input(self, type):
        self.inputs.append(type)
        return f"%a{len(self.inputs) - 1}"

    def _dims(self, least=1, most=3):
        dims = [self.random.choice([1, 2, 2, 3, 4]) for _ in range(self.random.randint(least, most))]
        if self.scalable and dims:
            at = self.random.randrange(len(dims))
            dims[at] = f"[{dims[at]}]"
        return dims

    def _kind(self):
        return self.random.choice(["add", self.random.choice(FLOAT_KINDS if "f" in self.element else INTEGER_KINDS)])

    def _maybe_masked(self, op, dims, result):
        if self.random.random() < 0.5:
            return op, result
        return f"vector.mask {self._input(mask := type_of(dims, 'i1'))} {{ {op} }} : {mask} -> {result}", result

    def _shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def _unary(self, name, source, result, more=""):
        source, result = (type if isinstance(type, str) else type_of(type, self.element) for type in (source, result))
        return f"vector.{name} {self._input(source)}{more} : {source} to {result}", result

    def contract(self):
        """A loop's role is the operands that have it: left, right and accumulator."""
        matmul, any_roles = ["la", "ra", "lr"], ["lr", *self.random.choices(["lr", "la", "ra", "lra"], k=3)]
        roles = self.random.choice([matmul, matmul, ["la", "lr"], ["lr", "ra"], ["lr"], self._shuffled(any_roles)])
        dims, loops = self._dims(len(roles), len(roles)), range(len(roles))
        indices = [self._shuffled([loop for loop in loops if side in roles[loop]]) for side in "lra"]
        narrow = self.random.choice([self.element] * 3 + [self.element[0] + "16"])
        lhs, rhs, acc = (
            type_or_scalar([dims[loop] for loop in each], element)
            for each, element in zip(indices, (narrow, narrow, self.element), strict=True)
        )
        names = ", ".join(f"d{loop}" for loop in loops)
        maps = ", ".join(f"affine_map<({names}) -> ({', '.join(f'd{loop}' for loop in each)})>" for each in indices)
        iterators = ", ".join('"parallel"' if "a" in role else '"reduction"' for role in roles)
        traits = f"{{indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{self._kind()}>}}"
        operands = ", ".join(map(self._input, (lhs, rhs, acc)))
        return self._maybe_masked(f"vector.contract {traits} {operands} : {lhs}, {rhs} into {acc}", dims, acc)

    def outerproduct(self):
        dims = sorted(self._dims(1, 2), key=lambda dim: isinstance(dim, str))
        lhs, rhs, acc = (type_or_scalar(each, self.element) for each in (dims[:1], dims[1:], dims))
        operands = ", ".join(map(self._input, (lhs, rhs, acc)))
        op = f"vector.outerproduct {operands} {{kind = #vector.kind<{self._kind()}>}} : {lhs}, {rhs}"
        return self._maybe_masked(op, dims, acc)

    def multi_reduction(self):
        dims = self._dims()
        reduced = sorted(self.random.sample(range(len(dims)), self.random.randint(1, len(dims))))
        source = type_of(dims, self.element)
        result = type_or_scalar([dim for at, dim in enumerate(dims) if at not in reduced], self.element)
        operands = f"<{self._kind()}>, {self._input(source)}, {self._input(result)}"
        return self._maybe_masked(f"vector.multi_reduction {operands} {reduced} : {source} to {result}", dims, result)

    def reduction(self):
        source = type_of(dims := self._dims(1, 1), self.element)
        operands = ", ".join(map(self._input, [source, self.element][: self.random.randint(1, 2)]))
        op = f"vector.reduction <{self._kind()}>, {operands} : {source} into {self.element}"
        return self._maybe_masked(op, dims, self.element)

    def scan(self):
        dims = self._dims()
        along, inclusive = self.random.randrange(len(dims)), self.random.choice(["true", "false"])
        source, initial = type_of(dims, self.element), type_of(dims[:along] + dims[along + 1 :], self.element)
        operands = f"<{self._kind()}>, {self._input(source)}, {self._input(initial)}"
        attributes = f"{{inclusive = {inclusive}, reduction_dim = {along} : i64}}"
        return f"vector.scan {operands} {attributes} : {source}, {initial}", source, initial

    def fma(self):
        type = type_of(self._dims(0), "f32")
        return f"vector.fma {', '.join(self._input(type) for _ in range(3))} : {type}", type

    def transpose(self):
        order = self._shuffled(range(len(dims := self._dims(2, 4))))
        return self._unary("transpose", dims, [dims[dim] for dim in order], f", {order}")

    def matrix_transpose(self):
        self.element, (rows, columns) = "f32", self.random.choice([(4, 8), (8, 8), (16, 16), (3, 5)])
        return self._unary("transpose", [rows, 1, columns], [1, columns, rows], ", [1, 2, 0]")

    def shape_cast(self):
        factors, shapes = self.random.choices([1, 2, 2, 3], k=4), []
        for _ in range(2):
            dims = [1] * self.random.randint(1, 3)
            for factor in factors:
                dims[self.random.randrange(len(dims))] *= factor
            shapes.append([*dims[:-1], f"[{dims[-1]}]"] if self.scalable else dims)
        return self._unary("shape_cast", *shapes)

    def broadcast(self):
        dims = self._dims(0)
        given = [self.random.choice([1, dim, dim]) for dim in dims[self.random.randint(0, len(dims)) :]]
        return self._unary("broadcast", given or self.random.choice([given, self.element]), dims)

    def bitcast(self):
        *rows, length = self._dims()
        doubled = f"[{2 * int(length[1:-1])}]" if isinstance(length, str) else 2 * length
        return self._unary("bitcast", type_of([*rows, length], "i32"), type_of([*rows, doubled], "i16"))

    def interleave(self):
        half, whole = self._half_and_whole()
        return f"vector.interleave {self._input(half)}, {self._input(half)} : {half} -> {whole}", whole

    def deinterleave(self):
        half, whole = self._half_and_whole()
        return f"vector.deinterleave {self._input(whole)} : {whole} -> {half}", half, half

    def _half_and_whole(self):
        rows, length = self._dims(0, 2), self.random.randint(1, 3)
        return type_of([*rows, length], self.element), type_of([*rows, 2 * length], self.element)

    def create_mask(self):
        dims = self._dims(0)
        sizes, type = ", ".join(self._input("index") for _ in dims or [1]), type_of(dims, "i1")
        return f"vector.create_mask {sizes} : {type}", type

    def constant_mask(self):
        dims = self._dims()
        sizes = [int(dim[1:-1]) if isinstance(dim, str) else self.random.randint(1, dim) for dim in dims]
        return f"vector.constant_mask {sizes} : {type_of(dims, 'i1')}", type_of(dims, "i1")

    # The ops below have no scalable form here.

    def from_elements(self):
        type = type_of(dims := self._dims(0), self.element)
        return f"vector.from_elements {', '.join(self._input(self.element) for _ in range(prod(dims)))} : {type}", type

    def to_elements(self):
        type = type_of(dims := self._dims(0), self.element)
        return f"vector.to_elements {self._input(type)} : {type}", *[self.element] * prod(dims)

    def shuffle(self):
        rest, lengths = self._dims(0, 1), [self.random.randint(1, 3) for _ in range(2)]
        mask = self.random.choices(range(sum(lengths)), k=self.random.randint(1, 4))
        first, second, result = (type_of([length, *rest], self.element) for length in (*lengths, len(mask)))
        return f"vector.shuffle {self._input(first)}, {self._input(second)} {mask} : {first}, {second}", result

    def _position(self):
        dims = self._dims(0)
        position = [self.random.randrange(dim) for dim in dims[: self.random.randint(0, len(dims))]]
        for at, index in enumerate(position):
            if self.random.random() < 0.3:  # an index that nothing folds
                self.lines.append(f"%big{at} = arith.maxsi {self._input('index')}, %five : index")
                self.lines.append(f"%less{at} = arith.constant {5 - index} : index")
                self.lines.append(f"%i{at} = arith.subi %big{at}, %less{at} : index")
                position[at] = f"%i{at}"
        self.lines.insert(0, "%five = arith.constant 5 : index")
        part = type_or_scalar(dims[len(position) :], self.element)
        return f"[{', '.join(map(str, position))}]", part, type_of(dims, self.element)

    def extract(self):
        position, part, whole = self._position()
        return f"vector.extract {self._input(whole)}{position} : {part} from {whole}", part

    def insert(self):
        position, part, whole = self._position()
        return f"vector.insert {self._input(part)}, {self._input(whole)}{position} : {part} into {whole}", whole

    def _window(self, dims):
        sizes = [self.random.randint(1, dim) for dim in dims]
        return [self.random.randint(0, dim - size) for dim, size in zip(dims, sizes, strict=True)], sizes

    def extract_strided_slice(self):
        dims = self._dims()
        offsets, sizes = self._window(dims[: self.random.randint(1, len(dims))])
        attributes = f" {{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
        return self._unary("extract_strided_slice", dims, sizes + dims[len(sizes) :], attributes)

    def insert_strided_slice(self):
        offsets, sizes = self._window(dims := self._dims())
        sizes = sizes[self.random.randrange(len(dims)) :]
        part, whole = type_of(sizes, self.element), type_of(dims, self.element)
        operands = f"{self._input(part)}, {self._input(whole)} {{offsets = {offsets}, strides = {[1] * len(sizes)}}}"
        return f"vector.insert_strided_slice {operands} : {part} into {whole}", whole

    def _buffer(self):
        """`%buffer[%c1, %c2]` has 2 elements before it in its row, and 5 after it."""
        buffer, contents = f"memref<2x8x{self.element}>", type_of([2, 8], self.element)
        self.lines += [f"%c{number} = arith.constant {number} : index" for number in range(3)]
        self.lines.append(f"%buffer = memref.alloca() : {buffer}")
        in_bounds = "{in_bounds = [true, true]}"
        self.lines.append(
            f"vector.transfer_write {self._input(contents)}, %buffer[%c0, %c0] {in_bounds} : {contents}, {buffer}"
        )
        return buffer

    def _lanes(self, dims):
        indices = type_of(dims, self.random.choice(["i32", "i64"]))
        self.lines.append(f"%lanes = arith.constant {self._literal(indices)} : {indices}")
        return indices

    def gather(self):
        buffer, dims = self._buffer(), self._dims()
        indices, mask, result = self._lanes(dims), type_of(dims, "i1"), type_of(dims, self.element)
        operands = f"%buffer[%c1, %c2][%lanes], {self._input(mask)}, {self._input(result)}"
        return f"vector.gather {operands} : {buffer}, {indices}, {mask}, {result} into {result}", result

    def load(self):
        buffer, name = self._buffer(), self.random.choice(["load", "maskedload", "expandload"])
        dims = [*[2] * self.random.randint(0, name != "expandload"), self.random.randint(1, 4)]
        mask, result = type_of(dims, "i1"), type_of(dims, self.element)
        if name == "load":
            return f"vector.load %buffer[%c0, %c2] : {buffer}, {result}", result
        operands = f"%buffer[%c0, %c2], {self._input(mask)}, {self._input(result)}"
        return f"vector.{name} {operands} : {buffer}, {mask}, {result} into {result}", result

    def store(self):
        buffer, name = self._buffer(), self.random.choice(["store", "maskedstore", "compressstore", "scatter"])
        dims = [*[2] * self.random.randint(0, name != "compressstore"), self.random.randint(1, 4)]
        mask, value, whole = type_of(dims, "i1"), type_of(dims, self.element), type_of([2, 8], self.element)
        if name == "store":
            self.lines.append(f"vector.store {self._input(value)}, %buffer[%c0, %c2] : {buffer}, {value}")
        else:
            lanes, indices = ("[%lanes]", f"{self._lanes(dims)}, ") if name == "scatter" else ("", "")
            operands = f"%buffer[%c0, %c2]{lanes}, {self._input(mask)}, {self._input(value)}"
            self.lines.append(f"vector.{name} {operands} : {buffer}, {indices}{mask}, {value}")
        return f"vector.load %buffer[%c0, %c0] : {buffer}, {whole}", whole
