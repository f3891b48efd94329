"""Random programs on tensors, in which values are reused often enough for writes and reads to collide."""

from itertools import count

WHOLE, HALF = "tensor<8xf32>", "tensor<4xf32>"
BUFFER = "memref<8xf32, strided<[?], offset: ?>>"
SAME, REVERSED = "affine_map<(i) -> (i)>", "affine_map<(i) -> (7 - i)>"

_PRELUDE = [
    *(f"%c{number} = arith.constant {number} : index" for number in range(5)),
    "%c99 = arith.constant 99 : index",
    "%trips = arith.select %p, %c2, %c0 : index",
    "%valid_if_p = arith.select %p, %c1, %c99 : index",
    "%one = arith.constant 1.0 : f32",
    "%lanes = arith.constant dense<[9.0, 8.0, 7.0, 6.0]> : vector<4xf32>",
]

_BUFFER_OF = f"""func.func private @buffer_of(%t: {WHOLE}) -> {BUFFER} {{
%buffer = bufferization.to_buffer %t read_only : {WHOLE} to {BUFFER}
return %buffer : {BUFFER}
}}"""


class Scope:
    """The lines of one block, and the values that it may use."""

    def __init__(self, random, names, values, callees=(), depth=0):
        self.random, self.names, self.callees, self.depth = random, names, callees, depth
        self.values = {type: list(found) for type, found in values.items()}
        self.lines = []

    def inner(self, *wholes):
        scope = Scope(self.random, self.names, self.values, self.callees, self.depth + 1)
        scope.values[WHOLE] += wholes
        return scope

    def fresh(self):
        return f"%v{next(self.names)}"

    def pick(self, type=WHOLE):
        if type == HALF and not self.values[HALF]:
            self.slice()
        found = self.values[type]
        return self.random.choice(found[-3:] if self.random.random() < 0.7 else found)

    def define(self, text, *types):
        names = [self.fresh() for _ in types]
        self.lines.append(f"{', '.join(names)} = {text}")
        for name, type in zip(names, types, strict=True):
            self.values[type].append(name)
        return names[0]

    def grow(self, steps):
        plain = [self.fill, self.combine, self.insert, self.extract, self.slice, self.insert_slice, self.update_slice]
        rare = [self.select, self.constant, self.empty, self.transfer, self.reshape, self.call]
        rare += [self.strided, self.gather, self.borrow, self.load]
        nested = [self.guarded, self.branch, self.switch, self.loop, self.loop, self.repeat, self.forall] * (
            self.depth < 2
        )
        for _ in range(steps):
            self.random.choice(2 * plain + rare + nested)()
        return self

    def text(self, terminator):
        return "\n".join([*self.lines, terminator])

    def flag(self):
        return self.random.choice(["%p", "%q"])

    def position(self):
        return f"%c{self.random.randrange(4)}"

    def fill(self, dest=None, type=None):
        type = type or self.random.choice([WHOLE, HALF])
        dest = dest or self.pick(type)
        return self.define(f"linalg.fill ins({self.pick('f32')} : f32) outs({dest} : {type}) -> {type}", type)

    def combine(self, dest=None, type=None):
        type = type or self.random.choice([WHOLE, HALF])
        source, dest = self.pick(type), dest or self.pick(type)
        order = self.random.choice([SAME, SAME, REVERSED]) if type == WHOLE else SAME
        x, y, z = self.fresh(), self.fresh(), self.fresh()
        return self.define(
            f'linalg.generic {{indexing_maps = [{order}, {SAME}], iterator_types = ["parallel"]}} '
            f"ins({source} : {type}) outs({dest} : {type}) {{\n^bb0({x}: f32, {y}: f32):\n"
            f"{z} = arith.addf {x}, {self.random.choice([y, '%one'])} : f32\nlinalg.yield {z} : f32\n}} -> {type}",
            type,
        )

    def insert(self, dest=None, type=None):
        type = type or self.random.choice([WHOLE, HALF])
        dest = dest or self.pick(type)
        return self.define(f"tensor.insert {self.pick('f32')} into {dest}[{self.position()}] : {type}", type)

    def update(self, dest, type):
        return self.random.choice([self.fill, self.combine, self.insert])(dest, type)

    def extract(self):
        type = self.random.choice([WHOLE, HALF])
        self.define(f"tensor.extract {self.pick(type)}[{self.position()}] : {type}", "f32")

    def slice(self, source=None, offset=None):
        offset = offset or self.random.choice("024")
        return self.define(f"tensor.extract_slice {source or self.pick()}[{offset}] [4] [1] : {WHOLE} to {HALF}", HALF)

    def insert_slice(self, part=None, dest=None, offset=None):
        part, dest, offset = part or self.pick(HALF), dest or self.pick(), offset or self.random.choice("024")
        return self.define(f"tensor.insert_slice {part} into {dest}[{offset}] [4] [1] : {HALF} into {WHOLE}", WHOLE)

    def update_slice(self):
        whole, offset = self.pick(), self.random.choice("024")
        self.insert_slice(self.update(self.slice(whole, offset), HALF), whole, offset)

    def select(self):
        type = self.random.choice([WHOLE, HALF])
        self.define(f"arith.select {self.flag()}, {self.pick(type)}, {self.pick(type)} : {type}", type)

    def constant(self):
        self.define(f"arith.constant dense<{[float(self.random.randrange(9)) for _ in range(8)]}> : {WHOLE}", WHOLE)

    def empty(self):
        name = self.fresh()
        self.lines.append(f"{name} = tensor.empty() : {WHOLE}")
        self.fill(name, WHOLE)
        self.fill(name, WHOLE)

    def transfer(self):
        type = self.random.choice([WHOLE, HALF])
        self.define(f"vector.transfer_write %lanes, {self.pick(type)}[%c0] : vector<4xf32>, {type}", type)

    def reshape(self):
        square, type = self.fresh(), "tensor<2x4xf32>"
        self.lines.append(
            f"{square} = tensor.expand_shape {self.pick()} [[0, 1]] output_shape [2, 4] : {WHOLE} into {type}"
        )
        self.define(f"tensor.collapse_shape {square} [[0, 1]] : {type} into {WHOLE}", WHOLE)

    def call(self):
        if self.callees:
            signature = f"({WHOLE}, {WHOLE}, i1, i1) -> ({WHOLE}, {WHOLE}, f32)"
            callee = self.random.choice(self.callees)
            self.define(f"func.call @{callee}({self.pick()}, {self.pick()}, %p, %q) : {signature}", WHOLE, WHOLE, "f32")

    def strided(self):
        place = f"[{self.random.randrange(2)}] [4] [2]"
        part = self.define(f"tensor.extract_slice {self.pick()}{place} : {WHOLE} to {HALF}", HALF)
        if self.random.random() < 0.5:
            part = self.update(part, HALF)
            self.define(f"tensor.insert_slice {part} into {self.pick()}{place} : {HALF} into {WHOLE}", WHOLE)

    def gather(self):
        """From a tensor whose buffer may have gaps."""
        source, dest, order, mask, lanes = self.pick(HALF), self.pick(HALF), *(self.fresh() for _ in range(3))
        types = f"{HALF}, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>"
        self.lines += [
            f"{order} = arith.constant dense<{self.random.sample(range(4), 4)}> : vector<4xindex>",
            f"{mask} = arith.constant dense<true> : vector<4xi1>",
            f"{lanes} = vector.gather {source}[%c0] [{order}], {mask}, %lanes : {types}",
        ]
        self.define(f"vector.transfer_write {lanes}, {dest}[%c0] : vector<4xf32>, {HALF}", HALF)

    def borrow(self):
        """The buffer of a tensor, taken here or by a callee."""
        forms = f"bufferization.to_buffer {{}} read_only : {WHOLE} to ", f"func.call @buffer_of({{}}) : ({WHOLE}) -> "
        self.define(self.random.choice(forms).format(self.pick()) + BUFFER, BUFFER)

    def load(self):
        if self.values[BUFFER]:
            self.define(f"memref.load {self.pick(BUFFER)}[{self.position()}] : {BUFFER}", "f32")

    def guarded(self):
        """A loop that runs zero times whenever its accesses would be out of bounds."""
        carried, body = self.fresh(), self.inner()
        body.define(f"tensor.extract {self.pick()}[%valid_if_p] : {WHOLE}", "f32")
        part = body.update(body.slice(carried, "%valid_if_p"), HALF)
        whole = body.insert_slice(part, carried, "%valid_if_p")
        self.define(
            f"scf.for {self.fresh()} = %c0 to %trips step %c1 iter_args({carried} = {self.pick()}) -> {WHOLE} {{\n"
            f"{body.text(f'scf.yield {whole} : {WHOLE}')}\n}}",
            WHOLE,
        )

    def yielding(self):
        scope = self.inner().grow(self.random.randrange(3))
        return "{\n" + scope.text(f"scf.yield {scope.pick()}, {scope.pick('f32')} : {WHOLE}, f32") + "\n}"

    def branch(self):
        self.define(f"scf.if {self.flag()} -> ({WHOLE}, f32) {self.yielding()} else {self.yielding()}", WHOLE, "f32")

    def switch(self):
        cases = f"case 1 {self.yielding()} default {self.yielding()}"
        self.define(f"scf.index_switch {self.position()} -> {WHOLE}, f32 {cases}", WHOLE, "f32")

    def carried(self, own):
        """Mostly the buffer that came in, as loops usually pass on."""
        return self.update(own, WHOLE) if self.random.random() < 0.6 else self.pick()

    def loop(self):
        a, b, x = self.fresh(), self.fresh(), self.fresh()
        body = self.inner(a, b)
        body.values["f32"].append(x)
        body.grow(self.random.randrange(4))
        passed = f"{body.carried(a)}, {body.carried(b)}, {body.pick('f32')}"
        self.define(
            f"scf.for {self.fresh()} = %c0 to {self.position()} step %c1 "
            f"iter_args({a} = {self.pick()}, {b} = {self.pick()}, {x} = %one) -> ({WHOLE}, {WHOLE}, f32) {{\n"
            f"{body.text(f'scf.yield {passed} : {WHOLE}, {WHOLE}, f32')}\n}}",
            *(WHOLE, WHOLE, "f32"),
        )

    def repeat(self):
        a, b, c, d, i, j, k, go, last = (self.fresh() for _ in range(9))
        before, after = (self.inner(*pair).grow(self.random.randrange(3)) for pair in ((a, b), (c, d)))
        types = f"{WHOLE}, {WHOLE}, index"
        test = f"{go} = arith.cmpi slt, {i}, %c2 : index\nscf.condition({go}) {before.carried(a)}, {before.carried(b)}"
        step = f"{k} = arith.addi {j}, %c1 : index\nscf.yield {after.carried(c)}, {after.carried(d)}"
        first, second = self.fresh(), self.fresh()
        self.lines.append(
            f"{first}, {second}, {last} = scf.while ({a} = {self.pick()}, {b} = {self.pick()}, {i} = %c0) "
            f": ({types}) -> ({types}) {{\n{before.text(f'{test}, {i} : {types}')}\n}} do {{\n"
            f"^bb0({c}: {WHOLE}, {d}: {WHOLE}, {j}: index):\n{after.text(f'{step}, {k} : {types}')}\n}}"
        )
        self.values[WHOLE] += first, second

    def forall(self):
        shared, offset, body = self.fresh(), self.fresh(), self.inner()
        body.slice(shared, offset)
        part = body.grow(self.random.randrange(3)).update(None, HALF)
        insert = f"tensor.parallel_insert_slice {part} into {shared}[{offset}] [4] [1] : {HALF} into {WHOLE}"
        terminator = f"scf.forall.in_parallel {{ {insert} }}"
        self.define(
            f"scf.forall ({offset}) = (0) to ({self.random.choice('48')}) step (4) "
            f"shared_outs({shared} = {self.pick()}) -> {WHOLE} {{\n{body.text(terminator)}\n}}",
            WHOLE,
        )

    def returning(self):
        self.extract()
        self.load()
        return self.text(f"return {self.pick()}, {self.pick()}, {self.pick('f32')} : {WHOLE}, {WHOLE}, f32")

    def blocks(self):
        """A diamond whose join loops back to itself once."""
        joined, again = self.fresh(), self.fresh()
        left, right, join = self.inner().grow(2), self.inner().grow(2), self.inner(joined).grow(2)
        parts = [
            self.text("%yes = arith.constant true\n%no = arith.constant false\ncf.cond_br %p, ^left, ^right"),
            "^left:\n" + left.text(f"cf.br ^join({left.pick()}, %yes : {WHOLE}, i1)"),
            "^right:\n" + right.text(f"cf.br ^join({right.pick()}, %q : {WHOLE}, i1)"),
            f"^join({joined}: {WHOLE}, {again}: i1):",
            join.text(f"cf.cond_br {again}, ^join({join.pick()}, %no : {WHOLE}, i1), ^end"),
            "^end:\n" + join.inner().grow(1).returning(),
        ]
        return "\n".join(parts)


def tensor_program(random, steps=6, functions=2):
    texts = [_BUFFER_OF]
    for number in range(functions):
        values = {WHOLE: ["%a", "%b"], HALF: [], BUFFER: [], "f32": ["%one"]}
        scope = Scope(random, count(), values, [f"f{earlier}" for earlier in range(number)])
        scope.lines += _PRELUDE
        scope.grow(random.randint(1, steps))
        body = scope.blocks() if random.random() < 0.2 else scope.returning()
        signature = f"(%a: {WHOLE}, %b: {WHOLE}, %p: i1, %q: i1) -> ({WHOLE}, {WHOLE}, f32)"
        texts.append(f"func.func @f{number}{signature} {{\n{body}\n}}")
    return "\n".join(texts)
