"""Nests of loops whose iterations depend on each other, or nearly do: through a buffer, a tensor and scalars."""

import numpy as np

ROWS = 16
GRID, VIEW = f"{ROWS}x{ROWS}xi32", f"memref<{ROWS - 1}x{ROWS}xi32, strided<[{ROWS}, 1], offset: {ROWS}>>"
BUFFER, TENSOR = f"memref<{GRID}>", f"tensor<{GRID}>"
RESULTS = f"({TENSOR}, {TENSOR}, i32, i32)"


class DependentLoops:
    """`@f` updates a grid in a buffer, and carries another as a tensor, beside two numbers."""

    def __init__(self, random, dialect):
        self.random, self.dialect, self.lines, self.bound = random, dialect, [], random.randint(-1, 9)
        self.has_tensor, self.combiner = random.random() < 0.4, random.choice(["addi", "xori", "maxsi", "subi"])
        carried = self.loop([], ["%seed"], ["%grid", "%seed", "%five"])
        head = [f"%c{number} = arith.constant {number} : index" for number in range(10)]
        head += ["%five = arith.constant 5 : i32", f"%m = memref.alloc() : {BUFFER}"]
        head += [f"bufferization.materialize_in_destination %grid in writable %m : ({TENSOR}, {BUFFER}) -> ()"]
        head += [f"%view = memref.subview %m[1, 0] [{ROWS - 1}, {ROWS}] [1, 1] : {BUFFER} to {VIEW}"]
        tail = [f"%out = bufferization.to_tensor %m restrict : {BUFFER} to {TENSOR}"]
        tail += [f"return %out, {', '.join(carried)} : {RESULTS[1:-1]}"]
        body = "\n  ".join([*head, *self.lines, *tail])
        self.text = f"func.func @f(%grid: {TENSOR}, %seed: i32, %n: index) -> {RESULTS} {{\n  {body}\n}}\n"

    def inputs(self):
        return [np.arange(ROWS * ROWS, dtype=np.int32).reshape(ROWS, ROWS) * 7 % 23, 3, self.bound]

    @property
    def main(self):
        grid, seed, bound = self.inputs()
        lines = [f"%g = arith.constant dense<{grid.tolist()}> : {TENSOR}", f"%s = arith.constant {seed} : i32"]
        lines += [f"%n = arith.constant {bound} : index", "%c0 = arith.constant 0 : index"]
        lines += [f"%r:4 = call @f(%g, %s, %n) : ({TENSOR}, i32, index) -> {RESULTS}"]
        for at in range(2):
            lines += [f"%v{at} = vector.transfer_read %r#{at}[%c0, %c0], %s : {TENSOR}, vector<{GRID}>"]
            lines += [f"vector.print %v{at} : vector<{GRID}>"]
        return "\n".join(
            ["func.func @main() {", *lines, "vector.print %r#2 : i32", "vector.print %r#3 : i32", "return }"]
        )

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def loop(self, counters, numbers, carried):
        random, name = self.random, f"%l{len(self.lines)}"
        lower, step = random.randint(0, 2), random.choice([1, 1, 2])
        upper = "%n" if random.random() < 0.3 else f"%c{random.randint(2, 4) if counters else random.randint(5, 9)}"
        inside = [f"{name}_{at}" for at in range(3)]
        pairs = ", ".join(f"{argument} = {init}" for argument, init in zip(inside, carried, strict=True))
        steps = f"%c{step}" if self.dialect == "scf" else step
        header = f"{name}_i = %c{lower} to {upper} step {steps} iter_args({pairs}) -> ({TENSOR}, i32, i32)"
        self.lines.append(f"{name}:3 = {self.dialect}.for {header} {{")
        counters, numbers, last = [*counters, f"{name}_i"], list(numbers), inside[2]
        for _ in range(1 if len(counters) == 1 else random.random() < 0.2 and len(counters) == 2):
            self.statements(counters, numbers, inside, random.randint(0, 2))
            inside[:2] = self.loop(counters, numbers, [*inside[:2], "%five"])[:2]
        self.statements(counters, numbers, inside, random.randint(2, 4), last)
        self.lines.append(f"{self.dialect}.yield {', '.join(inside)} : {TENSOR}, i32, i32 }}")
        return [f"{name}#{at}" for at in range(3)]

    def statements(self, counters, numbers, carried, count, previous=None):
        """The second carried value is a reduction, or nearly. The third is what the previous iteration left."""
        random = self.random
        for _ in range(count):
            place = self.place(counters)
            buffer, type = ("%view", VIEW) if random.random() < 0.2 else ("%m", BUFFER)
            number = self.emit(f"arith.subi {numbers[-1]}, {random.choice([*numbers, previous or '%five'])} : i32")
            match (
                random.choice(["read", "read", "write", "sum", "remember"]),
                self.has_tensor and random.random() < 0.7,
            ):
                case "read", False if random.random() < 0.5:
                    numbers.append(self.emit(f"memref.load {buffer}[{place}] : {type}"))
                case "read", on_tensor:
                    source, type = (carried[0], TENSOR) if on_tensor else (buffer, type)
                    lanes = self.emit(f"vector.transfer_read {source}[{place}], %five : {type}, vector<2xi32>")
                    numbers.append(self.emit(f"vector.reduction <add>, {lanes} : vector<2xi32> into i32"))
                case "write", False:
                    self.lines.append(f"memref.store {number}, {buffer}[{place}] : {type}")
                case "write", True:
                    lanes = self.emit(f"vector.broadcast {number} : i32 to vector<1xi32>")
                    carried[0] = self.emit(
                        f"vector.transfer_write {lanes}, {carried[0]}[{place}] : vector<1xi32>, {TENSOR}"
                    )
                case "sum", _:
                    carried[1] = self.emit(f"arith.{self.combiner} {carried[1]}, {number} : i32")
                case _:
                    carried[2] = random.choice([number, number, "%seed", carried[1]])

    def place(self, counters):
        """Mostly a neighbour of the element that the counters name."""
        indices = []
        for usual in (counters[0], counters[-1]):
            counter = usual if self.random.random() < 0.8 else self.random.choice([*counters, "%c0"])
            shift = self.random.choice([0, 0, 0, 1, 1, 2, 4])
            indices.append(self.emit(f"affine.apply affine_map<(i) -> (i + {shift})>({counter})") if shift else counter)
        return ", ".join(indices)
