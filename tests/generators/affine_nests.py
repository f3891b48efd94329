"""Random nests of affine loops over three buffers, with and without dependences, and options to vectorize them.

`@f` takes the buffers and a number of at most `LONGEST`, and returns a sum. No subscript leaves its buffer.
"""

from itertools import count

LONGEST, SIDE = 6, 12
BUFFER = f"memref<{SIDE}x{SIDE}xi32>"
REDUCTIONS = ["addi", "maxsi", "xori", "minui", "muli"]


def affine_nest(random):
    return _Nest(random).text


def vectorizer_options(random):
    rank = random.choice([1, 1, 1, 2])
    options = {"virtual-vector-size": ",".join(str(random.choice([2, 3, 4])) for _ in range(rank))}
    if rank == 1 and random.random() < 0.7:
        options["vectorize-reductions"] = "true"
    if random.random() < 0.3:
        options["test-fastest-varying"] = ",".join(map(str, random.sample([0, 1], rank)))
    return options


class _Nest:
    def __init__(self, random):
        self.random, self.numbers = random, count()
        self.oddness = random.choice([0, 0.1, 0.3])
        self.lines = [f"func.func @f(%a: {BUFFER}, %b: {BUFFER}, %c: {BUFFER}, %n: index, %x: i32) -> i32 {{"]
        self.lines += ["%seven = arith.constant 7 : i32", "%zero = arith.constant 0 : i32"]
        self.written = "%b" if self.is_odd() else "%c"
        total = self.loop([], ["%x", "%seven"], random.randint(1, 3))
        self.text = "\n".join([*self.lines, f"return {total[0] if total else '%x'} : i32", "}"])

    def is_odd(self):
        return self.random.random() < self.oddness

    def emit(self, text):
        self.lines.append(f"{(name := f'%v{next(self.numbers)}')} = {text}")
        return name

    def loop(self, counters, values, depth):
        """Gives its result, if it has one."""
        random, counter, carried = self.random, f"%i{next(self.numbers)}", f"%s{next(self.numbers)}"
        end = random.choice([4, LONGEST, LONGEST, 5, "%n", "min affine_map<()[s0] -> (s0, 5)>()[%n]"])
        if counters and self.is_odd():
            end = f"affine_map<(d0) -> (d0)>({counters[-1]})"
        header = f"affine.for {counter} = {int(self.is_odd())} to {end} step {1 + self.is_odd()}"
        reduces = random.random() < 0.35
        if reduces:
            result = self.emit(f"{header} iter_args({carried} = {random.choice([*values, '%zero'])}) -> i32 {{")
        else:
            self.lines.append(f"{header} {{")
        values = self.body([*counters, counter], [*values, carried] if reduces and self.is_odd() else values, depth - 1)
        if reduces:
            total = self.emit(f"arith.{random.choice(REDUCTIONS)} {carried}, {values[-1]} : i32")
            self.lines.append(f"affine.yield {total} : i32")
        elif depth == 1 or random.random() < 0.4:
            self.lines.append(
                f"affine.store {values[-1]}, {self.written}[{self.element([*counters, counter])}] : {BUFFER}"
            )
        self.lines.append("}")
        return [result] if reduces else []

    def body(self, counters, values, depth):
        random = self.random
        for _ in range(random.randint(not depth, 2)):
            loaded = self.emit(f"affine.load {random.choice(['%a', '%b', '%c'])}[{self.element(counters)}] : {BUFFER}")
            if self.is_odd():
                divisor = self.emit(f"arith.ori {loaded}, %seven : i32")
                loaded = self.emit(f"arith.divui %x, {divisor} : i32")
            other = self.emit("arith.constant 3 : i32") if random.random() < 0.2 else random.choice(values)
            values = [*values, self.emit(f"arith.{random.choice(['addi', 'subi', 'muli'])} {loaded}, {other} : i32")]
        return [*values, *self.loop(counters, values, depth)] if depth else values

    def element(self, counters):
        usual = ["0", *counters][-2:] if self.random.random() < 0.7 else ["0", *counters][:3][-2:]
        return ", ".join(self.subscript(counter, counters) for counter in usual)

    def subscript(self, usual, counters):
        if not self.is_odd():
            return usual if self.random.random() < 0.8 else f"{usual} + {SIDE - LONGEST}"
        other = self.random.choice(counters)
        forms = [
            other,
            f"{usual} + 1",
            f"{other} * 2",
            f"{usual} + {other}",
            f"{other} mod 2",
            f"{LONGEST} - {other}",
            "1",
        ]
        return self.random.choice(forms)
