"""Random programs that allocate buffers, pass them around in every way, and free few of them.

Each is free of undefined behaviour. `@main` returns a hash of all that it read, and the hash steers the branches.
A seed switches on only some of the constructs, so that small and unusual mixes come up often.
"""

import random
from contextlib import contextmanager
from itertools import count

CELLS = "memref<4xi64>"
SIZED = "memref<?xi64>"
DISGUISES = [SIZED, "memref<*xi64>", "memref<4xi64, strided<[?], offset: ?>>"]

LIBRARY = f"""
memref.global "private" @shared : {CELLS} = dense<[3, 5, 7, 11]>
func.func private @fresh(%a: {CELLS}, %b: {CELLS}, %c: i1) -> {CELLS} {{
  %new = memref.alloc() : {CELLS}
  memref.copy %a, %new : {CELLS} to {CELLS}
  return %new : {CELLS}
}}
func.func private @one_of(%a: {CELLS}, %b: {CELLS}, %c: i1) -> {CELLS} {{
  %chosen = arith.select %c, %a, %b : {CELLS}
  %sized = memref.cast %chosen : {CELLS} to {SIZED}
  %back = memref.cast %sized : {SIZED} to {CELLS}
  return %back : {CELLS}
}}
func.func private @fresh_or_given(%a: {CELLS}, %b: {CELLS}, %c: i1) -> {CELLS} {{
  cf.cond_br %c, ^given, ^new
^given:
  return %b : {CELLS}
^new:
  %new = call @fresh(%a, %b, %c) : ({CELLS}, {CELLS}, i1) -> {CELLS}
  return %new : {CELLS}
}}
func.func private @fresh_or_global(%a: {CELLS}, %b: {CELLS}, %c: i1) -> {CELLS} {{
  %global = memref.get_global @shared : {CELLS}
  %result = call @fresh_or_given(%a, %global, %c) : ({CELLS}, {CELLS}, i1) -> {CELLS}
  return %result : {CELLS}
}}
func.func private @recursive(%a: {CELLS}, %b: {CELLS}, %c: i1) -> {CELLS} {{
  %result = scf.if %c -> {CELLS} {{
    %stop = arith.constant false
    %new = func.call @fresh(%b, %b, %c) : ({CELLS}, {CELLS}, i1) -> {CELLS}
    %deeper = func.call @recursive(%new, %a, %stop) : ({CELLS}, {CELLS}, i1) -> {CELLS}
    scf.yield %deeper : {CELLS}
  }} else {{
    scf.yield %a : {CELLS}
  }}
  return %result : {CELLS}
}}
func.func private @maybe_twins(%a: {CELLS}, %c: i1) -> ({CELLS}, {CELLS}) {{
  %x = call @fresh(%a, %a, %c) : ({CELLS}, {CELLS}, i1) -> {CELLS}
  %y = call @fresh_or_given(%a, %x, %c) : ({CELLS}, {CELLS}, i1) -> {CELLS}
  return %x, %y : {CELLS}, {CELLS}
}}
func.func private @consume(%a: {CELLS}) {{
  memref.dealloc %a : {CELLS}
  return
}}
"""
CALLEES = ["fresh", "one_of", "fresh_or_given", "fresh_or_global", "recursive"]

SIMPLE = ["write", "choose", "disguise", "window", "global_", "masked", "freed", "regrown", "guarded", "dma"]
CALLS = ["call", "indirect_call", "twins", "consumed"]
NESTED = ["if_", "switch", "for_", "while_", "affine_for", "affine_if", "execute", "scope", "parallel", "graph"]
FOR_PLANNING = ["scratch", "tiles", "relay", "polled"]
"""Only on request. They vary sizes and alignments, and give hoisting more to find."""


def leaky_program(seed, without=(), also=()):
    return _Program(seed, without, also).text()


class _Program:
    """`self.hash` and `self.buffers` are the state at the line that is being written."""

    def __init__(self, seed, without, also):
        self.random = random.Random(seed)
        share = self.random.choice([0.2, 0.4, 0.9])
        chosen = [kind for kind in SIMPLE + CALLS + NESTED if self.random.random() < share and kind not in without]
        nested = self.random.choice([kind for kind in NESTED if kind not in without])
        self.kinds = [*chosen, *also, nested, "allocate", "allocate", "read"]
        self.numbers = count()
        self.lines = []
        self.hash, self.buffers = "%seed", ["%given"]
        self.depth, self.may_branch = 0, True

    def text(self):
        self.lines += [
            f"%{name}{n} = arith.constant {n} : {t}" for name, t in [("i", "index"), ("n", "i64")] for n in range(9)
        ]
        self.lines += ["%prime = arith.constant 1099511628211 : i64", "%n29 = arith.constant 29 : i64"]
        self.buffers.append(self.filled(f"memref.alloca() : {CELLS}"))
        self.statements(self.random.randint(3, 8))
        self.read()
        self.read()
        runs = "".join(f"%h{run + 1} = call @kernel(%h{run}, %given) : (i64, {CELLS}) -> i64\n" for run in range(4))
        body = "\n".join(self.lines)
        return f"""{LIBRARY}
func.func private @kernel(%seed: i64, %given: {CELLS}) -> i64 {{
{body}
return {self.hash} : i64
}}
func.func @main() -> i64 {{
%h0 = arith.constant {self.random.getrandbits(60)} : i64
%given = memref.alloc() : {CELLS}
%global = memref.get_global @shared : {CELLS}
memref.copy %global, %given : {CELLS} to {CELLS}
{runs}return %h4 : i64
}}
"""

    # Pieces

    def name(self, prefix="%v"):
        return f"{prefix}{next(self.numbers)}"

    def value(self, op):
        self.lines.append(f"{(name := self.name())} = {op}")
        return name

    def mix(self, number):
        product = self.value(f"arith.muli {self.value(f'arith.addi {self.hash}, {number} : i64')}, %prime : i64")
        self.hash = self.value(f"arith.xori {product}, {self.value(f'arith.shrui {product}, %n29 : i64')} : i64")

    def below(self, limit):
        self.mix("%n7")
        return self.value(f"arith.index_cast {self.value(f'arith.remui {self.hash}, %n{limit} : i64')} : i64 to index")

    def coin(self):
        return self.value(f"arith.cmpi eq, {self.below(2)}, %i0 : index")

    def some(self):
        return self.buffers[-min(len(self.buffers), 1 + int(self.random.expovariate(0.5)))]

    def filled(self, op):
        buffer = self.value(op)
        self.lines.append(f"linalg.fill ins({self.hash} : i64) outs({buffer} : {op.rpartition(' : ')[2]})")
        return buffer

    def statements(self, number):
        for _ in range(number):
            kind = self.random.choice(self.kinds)
            if kind == "graph" and not self.may_branch:
                kind = "execute"
            getattr(self, "allocate" if kind in (*NESTED, "scratch", "polled") and self.depth > 2 else kind)()

    @contextmanager
    def nested(self, received=None, may_branch=False):
        """Writes some statements, in a scope that starts from a received hash and buffers."""
        outside = self.hash, list(self.buffers), self.may_branch
        if received:
            self.take(received)
        self.depth, self.may_branch = self.depth + 1, may_branch
        self.statements(self.random.randint(0, 3))
        yield
        self.depth -= 1
        self.hash, self.buffers, self.may_branch = outside

    def bundle(self):
        """The types of a hash and some buffers that travel together."""
        return ["i64", *[CELLS] * self.random.choice([1, 1, 2, 3])]

    def names(self, types):
        return [self.name() for _ in types]

    def give(self, types):
        return [self.hash, *(self.some() for _ in types[1:])]

    def take(self, values):
        self.hash = values[0]
        self.buffers += values[1:]

    def passing(self, types, *before):
        """`before` holds pairs of a value and its type."""
        pairs = [*before, *zip(self.give(types), types, strict=True)]
        return f"{', '.join(value for value, _ in pairs)} : {', '.join(type for _, type in pairs)}"

    def arms(self, header, separators, terminator="scf.yield", may_branch=False):
        types = self.bundle()
        results = self.names(types)
        self.lines.append(f"{', '.join(results)} = {header.format(', '.join(types))} {{")
        for separator in [*separators, None]:
            with self.nested(may_branch=may_branch):
                self.lines.append(f"{terminator} {self.passing(types)}")
            self.lines.append(f"}} {separator} {{" if separator else "}")
        self.take(results)

    # Statements

    def allocate(self):
        self.mix("%n1")
        self.buffers.append(self.filled(f"memref.alloc() : {CELLS}"))

    def read(self, buffer=None):
        self.mix(self.value(f"memref.load {buffer or self.some()}[%i1] : {CELLS}"))

    def write(self):
        self.lines.append(f"memref.store {self.hash}, {self.some()}[%i1] : {CELLS}")

    def choose(self):
        self.buffers.append(self.value(f"arith.select {self.coin()}, {self.some()}, {self.some()} : {CELLS}"))

    def disguise(self):
        type = self.random.choice(DISGUISES)
        one, other = (self.value(f"memref.cast {self.some()} : {CELLS} to {type}") for _ in range(2))
        either = self.value(f"scf.if {self.coin()} -> {type} {{\nscf.yield {one} : {type}\n}} else {{")
        new = self.value(f"memref.cast {self.filled(f'memref.alloc() : {CELLS}')} : {CELLS} to {type}")
        self.lines.append(f"scf.yield {self.random.choice([new, other])} : {type}\n}}")
        self.buffers.append(self.value(f"memref.cast {either} : {type} to {CELLS}"))

    def window(self):
        """Two views of one allocation, whose addresses differ."""
        raw = self.value("memref.alloc() : memref<64xi8>")
        for shift in "%i0", self.value("arith.constant 32 : index"):
            self.buffers.append(view := self.value(f"memref.view {raw}[{shift}][] : memref<64xi8> to {CELLS}"))
            self.lines.append(f"linalg.fill ins({self.hash} : i64) outs({view} : {CELLS})")

    def global_(self):
        self.buffers.append(self.value(f"memref.get_global @shared : {CELLS}"))

    def masked(self):
        mask = self.value(f"vector.create_mask {self.below(5)} : vector<4xi1>")
        lanes = self.value(f"vector.broadcast {self.hash} : i64 to vector<4xi64>")
        write = f"vector.transfer_write {lanes}, {self.some()}[%i0] {{in_bounds = [true]}} : vector<4xi64>, {CELLS}"
        self.lines.append(f"vector.mask {mask} {{ {write} }} : vector<4xi1>")

    def freed(self):
        buffer = self.filled(f"memref.alloc() : {CELLS}")
        self.read(self.value(f"arith.select {self.coin()}, {buffer}, {self.some()} : {CELLS}"))
        free = f"memref.dealloc {buffer} : {CELLS}"
        self.lines.append(self.random.choice([free, f"scf.if {self.coin()} {{\n{free}\n}}"]))

    def regrown(self):
        start = self.filled(f"memref.alloc(%i4) : {SIZED}")
        carried, grown, size = self.name(), self.name(), self.value(f"arith.addi {self.below(4)}, %i4 : index")
        header = f"scf.for {self.name()} = %i0 to {self.below(3)} step %i1 iter_args({carried} = {start}) -> {SIZED}"
        coin, last = self.coin(), self.value(f"{header} {{")
        step = self.value(f"scf.if {coin} -> {SIZED} {{")
        self.lines.append(f"{grown} = memref.realloc {carried}({size}) : {SIZED} to {SIZED}")
        self.lines.append(f"scf.yield {grown} : {SIZED}\n}} else {{\nscf.yield {carried} : {SIZED}\n}}")
        self.lines.append(f"scf.yield {step} : {SIZED}\n}}")
        self.buffers.append(self.value(f"memref.realloc {last} : {SIZED} to {CELLS}"))

    def guarded(self):
        """A loop that runs zero times whenever its index and its size make no sense."""
        runs, wild, buffer = self.coin(), self.value("arith.constant -99999999 : index"), self.some()
        trips, size = (self.value(f"arith.select {runs}, %i2, {other} : index") for other in ("%i0", wild))
        self.lines.append(f"scf.for {self.name()} = %i0 to {trips} step %i1 {{")
        scratch = self.filled(f"memref.{self.random.choice(['alloc', 'alloca'])}({size}) : {SIZED}")
        step = self.value(
            f"vector.broadcast {self.value(f'memref.load {scratch}[%i1] : {SIZED}')} : i64 to vector<1xi64>"
        )
        at = f"[{self.value(f'arith.subi {size}, %i1 : index')}]"
        old = self.value(f"vector.transfer_read {buffer}{at}, %n0 {{in_bounds = [true]}} : {CELLS}, vector<1xi64>")
        new = self.value(f"arith.addi {old}, {step} : vector<1xi64>")
        self.lines.append(
            f"vector.transfer_write {new}, {buffer}{at} {{in_bounds = [true]}} : vector<1xi64>, {CELLS}\n}}"
        )

    def dma(self):
        """Only the transfer keeps its source alive."""
        source, target = (self.filled(f"memref.alloc() : {CELLS}") for _ in range(2))
        tag, types = self.value("memref.alloc() : memref<1xi32>"), f"{CELLS}, {CELLS}, memref<1xi32>"
        self.lines.append(f"memref.dma_start {source}[%i0], {target}[%i0], %i4, {tag}[%i0] : {types}")
        self.read()
        self.lines.append(f"memref.dma_wait {tag}[%i0], %i4 : memref<1xi32>")
        self.buffers.append(target)

    def scratch(self):
        """A buffer of some size and alignment, which has to outlast other statements."""
        size, bits = self.random.randint(1, 40), self.random.choice([8, 16, 32])
        type, alignment = f"memref<{size}xi{bits}>", self.random.choice([4, 8, 64, 256])
        buffer = self.value(f"memref.alloc() {{alignment = {alignment}}} : {type}")
        narrow = self.value(f"arith.trunci {self.hash} : i64 to i{bits}")
        self.lines.append(f"linalg.fill ins({narrow} : i{bits}) outs({buffer} : {type})")
        self.depth += 1
        self.statements(self.random.randint(0, 2))
        self.depth -= 1
        at = self.value(f"arith.constant {self.random.choice([0, size - 1])} : index")
        self.mix(self.value(f"arith.extui {self.value(f'memref.load {buffer}[{at}] : {type}')} : i{bits} to i64"))
        address = self.value(f"memref.extract_aligned_pointer_as_index {buffer} : {type} -> index")
        rest = self.value(f"arith.remui {address}, {self.value(f'arith.constant {alignment} : index')} : index")
        self.mix(self.value(f"arith.index_cast {rest} : index to i64"))

    def tiles(self):
        """A buffer whose size varies by iteration. The cast through i64 hides the bound of `total`."""
        total = self.value(f"arith.index_cast {self.value(f'arith.remui {self.hash}, %n8 : i64')} : i64 to index")
        at, carried, type, outside = self.name(), self.name(), "memref<?x?xi64>", self.hash
        result = self.value(f"scf.for {at} = %i0 to {total} step %i3 iter_args({carried} = {outside}) -> i64 {{")
        self.hash, left = carried, self.value(f"arith.subi {total}, {at} : index")
        rows = self.value(f"arith.minsi {left}, %i3 : index")
        columns = self.random.choice([rows, rows, "%i2", total, left])
        tile = self.filled(f"memref.alloc({rows}, {columns}) : {type}")
        self.allocate()
        self.read(self.buffers.pop())
        last = ", ".join(self.value(f"arith.subi {size}, %i1 : index") for size in (rows, columns))
        self.mix(self.value(f"memref.load {tile}[{last}] : {type}"))
        self.lines.append(f"scf.yield {self.hash} : i64\n}}")
        self.hash = result

    def relay(self):
        """A chain of joins, each of which may replace a buffer."""
        state = self.some()
        for _ in range(self.random.randint(2, 4)):
            joined = self.value(f"scf.if {self.coin()} -> {CELLS} {{")
            new = self.filled(f"memref.alloc() : {CELLS}")
            self.lines.append(f"linalg.add ins({state}, {new} : {CELLS}, {CELLS}) outs({new} : {CELLS})")
            self.lines.append(f"scf.yield {new} : {CELLS}\n}} else {{\nscf.yield {state} : {CELLS}\n}}")
            state = joined
        self.buffers.append(state)

    def polled(self):
        """An `scf.while` whose buffer leaves only at the exit."""
        results, before, after = (self.names(range(3)) for _ in range(3))
        types, inits = f"index, i64, {CELLS}", f"{before[0]} = {self.below(3)}, {before[1]} = {self.hash}"
        self.lines.append(f"{', '.join(results)} = scf.while ({inits}) : (index, i64) -> ({types}) {{")
        with self.nested(before[1:2]):
            self.allocate()
            more = self.value(f"arith.cmpi sgt, {before[0]}, %i0 : index")
            self.lines.append(f"scf.condition({more}) {before[0]}, {self.hash}, {self.some()} : {types}\n}} do {{")
        self.label(self.name("^b"), after, ["index", "i64", CELLS])
        with self.nested(after[1:]):
            self.read()
            less = self.value(f"arith.subi {after[0]}, %i1 : index")
            self.lines.append(f"scf.yield {less}, {self.hash} : index, i64\n}}")
        self.take(results[1:])

    def call(self):
        callee, signature = self.random.choice(CALLEES), f"({CELLS}, {CELLS}, i1) -> {CELLS}"
        self.buffers.append(
            self.value(f"func.call @{callee}({self.some()}, {self.some()}, {self.coin()}) : {signature}")
        )

    def indirect_call(self):
        signature = f"({CELLS}, {CELLS}, i1) -> {CELLS}"
        callee = self.value(f"func.constant @{self.random.choice(CALLEES)} : {signature}")
        arguments = f"{self.some()}, {self.some()}, {self.coin()}"
        self.buffers.append(self.value(f"func.call_indirect {callee}({arguments}) : {signature}"))

    def twins(self):
        call = f"func.call @maybe_twins({self.some()}, {self.coin()}) : ({CELLS}, i1) -> ({CELLS}, {CELLS})"
        self.buffers += (results := self.names(range(2)))
        self.lines.append(f"{', '.join(results)} = {call}")

    def consumed(self):
        self.read(buffer := self.filled(f"memref.alloc() : {CELLS}"))
        self.lines.append(f"func.call @consume({buffer}) : ({CELLS}) -> ()")

    def if_(self):
        self.arms(f"scf.if {self.coin()} -> ({{}})", ["else"])

    def switch(self):
        self.arms(f"scf.index_switch {self.below(3)} -> {{}} case 0", ["case 2", "default"])

    def affine_if(self):
        self.arms(
            f"affine.if affine_set<() : ({self.random.choice([-1, 1])} >= 0)>() -> ({{}})", ["else"], "affine.yield"
        )

    def execute(self):
        self.arms("scf.execute_region -> ({})", [], may_branch=True)

    def scope(self):
        self.arms("memref.alloca_scope -> ({})", [], "memref.alloca_scope.return")

    def loop(self, header, terminator):
        types = self.bundle()
        results, carried = self.names(types), self.names(types)
        inits = ", ".join(map("{} = {}".format, carried, self.give(types)))
        self.lines.append(f"{', '.join(results)} = {header} iter_args({inits}) -> ({', '.join(types)}) {{")
        with self.nested(carried):
            self.lines.append(f"{terminator} {self.passing(types)}\n}}")
        self.take(results)

    def for_(self):
        self.loop(f"scf.for {self.name()} = %i0 to {self.below(4)} step %i1", "scf.yield")

    def affine_for(self):
        self.loop(f"affine.for {self.name()} = 0 to {self.random.randrange(4)}", "affine.yield")

    def while_(self):
        before, after = self.bundle(), self.bundle()
        (fuel, *tested), (left, *kept), (_, *results) = (self.names([0, *types]) for types in (before, after, after))
        inits = ", ".join(map("{} = {}".format, [fuel, *tested], [self.below(3), *self.give(before)]))
        signature = f"(index, {', '.join(before)}) -> (index, {', '.join(after)})"
        self.lines.append(f"{self.name()}, {', '.join(results)} = scf.while ({inits}) : {signature} {{")
        with self.nested(tested):
            more = self.value(f"arith.cmpi sgt, {fuel}, %i0 : index")
            self.lines.append(f"scf.condition({more}) {self.passing(after, (fuel, 'index'))}\n}} do {{")
        self.label(self.name("^b"), [left, *kept], ["index", *after])
        with self.nested(kept):
            less = self.value(f"arith.subi {left}, %i1 : index")
            self.lines.append(f"scf.yield {self.passing(before, (less, 'index'))}\n}}")
        self.take(results)

    def parallel(self):
        """Each iteration works on buffers of its own, and writes one cell of the result."""
        result, lane = self.filled(f"memref.alloc() : {CELLS}"), self.name()
        headers = [f"scf.forall ({lane}) in (2)", f"scf.parallel ({lane}) = (%i0) to (%i2) step (%i1)"]
        self.lines.append(self.random.choice([*headers, f"affine.parallel ({lane}) = (0) to (2)"]) + " {")
        outside, kinds = (self.hash, self.buffers), self.kinds
        self.kinds = [kind for kind in kinds if kind not in ("global_", "call", "indirect_call")]
        self.buffers = [self.filled(f"memref.alloc() : {CELLS}")]
        with self.nested():
            self.read()
            self.lines.append(f"memref.store {self.hash}, {result}[{lane}] : {CELLS}\n}}")
        (self.hash, self.buffers), self.kinds = outside, kinds
        self.buffers.append(result)

    def label(self, label, names, types):
        self.lines.append(f"{label}({', '.join(map('{}: {}'.format, names, types))}):")

    def graph(self):
        """Blocks that jump to each other at random until their fuel is used up. Some may be unreachable."""
        blocks = [(self.name("^b"), self.bundle()) for _ in range(self.random.randint(1, 4))]
        end = self.name("^b"), self.bundle()
        has_loops = self.random.random() < 0.6

        def jump(target, fuel):
            return f"{target[0]}({self.passing(target[1], (fuel, 'index'))})"

        def fork(targets, fuel):
            condition, selector = self.coin(), self.value(f"arith.index_cast {self.below(3)} : index to i32")
            first, second, third = (jump(self.random.choice(targets), fuel) for _ in range(3))
            forms = [f"cf.br {first}", *[f"cf.cond_br {condition}, {first}, {second}"] * 2]
            forms.append(f"cf.switch {selector} : i32, [default: {first}, 0: {second}, 1: {third}]")
            self.lines.append(self.random.choice(forms))

        fork([*blocks, *blocks, end], "%i4")
        for position, (label, types) in enumerate(blocks):
            fuel, *received = self.names([0, *types])
            self.label(label, [fuel, *received], ["index", *types])
            with self.nested(received, may_branch=True):
                if has_loops:
                    more, on = self.value(f"arith.cmpi sgt, {fuel}, %i0 : index"), self.name("^b")
                    self.lines.append(f"cf.cond_br {more}, {on}, {jump(end, fuel)}\n{on}:")
                    fork([*blocks, end], self.value(f"arith.subi {fuel}, %i1 : index"))
                else:
                    fork([*blocks[position + 1 :], end], fuel)
        fuel, *received = self.names([0, *end[1]])
        self.label(end[0], [fuel, *received], ["index", *end[1]])
        self.take(received)
