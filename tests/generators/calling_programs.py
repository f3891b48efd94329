"""Random functions on integers that branch, loop and call each other, with many constants. All of them end.

`@f` is public and takes two numbers. A private function calls only those before it, or itself with a smaller count.
"""

from itertools import count

OPERATORS = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi"]


def calling_program(random):
    return _Program(random).text


class _Program:
    def __init__(self, random):
        self.random, self.numbers, self.lines, self.callees = random, count(), [], {}
        for number in range(random.randint(1, 4)):
            self.function(
                f"g{number}", random.choice(["private"] * 4 + [""]), random.randint(1, 3), random.randint(1, 2)
            )
        self.function("f", "", 2, 1)
        self.text = "\n".join(self.lines)

    def fresh(self):
        return f"%v{next(self.numbers)}"

    def emit(self, text):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        return name

    def constant(self, number, type="i32"):
        return self.emit(f"arith.constant {number} : {type}")

    def pick(self, values):
        if self.random.random() < 0.3:
            return self.constant(self.random.randint(0, 3))
        return self.random.choice(values[-3:] if self.random.random() < 0.6 else values)

    def condition(self, values):
        predicate = self.random.choice(["eq", "ne", "slt"])
        return self.emit(f"arith.cmpi {predicate}, {self.pick(values)}, {self.pick(values)} : i32")

    def function(self, name, visibility, arity, results):
        start, values = len(self.lines), [self.fresh() for _ in range(arity)]
        signature = ", ".join(f"{value}: i32" for value in values)
        self.lines.append(f"func.func {visibility} @{name}({signature}) -> ({_types(results)}) {{")
        if self.random.random() < 0.15:
            values = [*values, self.recursion(name, values, results)]
        for _ in range(self.random.choice([0, 0, 1, 2])):
            values = self.branches(self.statements(values, 2), results)
        self.leave(self.statements(values, 2), results)
        self.lines.append("}")
        self.callees[name] = arity, results
        if name != "f" and self.random.random() < 0.25:
            self.lines += [self.lines[start].replace(f"@{name}", f"@{name}_twin"), *self.lines[start + 1 :]]
            self.callees[f"{name}_twin"] = arity, results

    def leave(self, values, results):
        returned = ", ".join([values[-1], *(self.pick(values) for _ in range(results - 1))])
        self.lines.append(f"return {returned} : {_types(results)}")

    def recursion(self, name, arguments, results):
        left = self.emit(f"arith.andi {arguments[0]}, {self.constant(3)} : i32")
        goes_on = self.emit(f"arith.cmpi ne, {left}, {self.constant(0)} : i32")
        result = self.emit(f"scf.if {goes_on} -> i32 {{")
        fewer = self.emit(f"arith.subi {left}, {self.constant(1)} : i32")
        deeper = self.call(name, [fewer, *arguments[1:]], results)[0]
        self.lines.append(f"scf.yield {deeper} : i32 }} else {{ scf.yield {arguments[-1]} : i32 }}")
        return result

    def branches(self, values, results):
        """Two sides that meet again, unless one of them returns."""
        left, right, join = (f"^b{next(self.numbers)}" for _ in range(3))
        if self.random.random() < 0.7:
            self.lines.append(f"cf.cond_br {self.condition(values)}, {left}, {right}")
        else:
            self.lines.append(f"cf.switch {self.pick(values)} : i32, [default: {left}, 1: {right}]")
        for side in (left, right):
            self.lines.append(f"{side}:")
            inside = self.statements(values, 1)
            if side is right and self.random.random() < 0.3:
                self.leave(inside, results)
            else:
                self.lines.append(f"cf.br {join}({self.pick(inside)} : i32)")
        self.lines.append(f"{join}({(joined := self.fresh())}: i32):")
        return [*values, joined]

    def statements(self, values, depth):
        kinds = [self.arithmetic] * 3 + [self.select] + [self.any_call] * 3 * bool(self.callees)
        kinds += [self.conditional, self.loop, self.while_loop, self.switch] * bool(depth)
        for _ in range(self.random.randint(0, 2) + depth // 2):
            values = [*values, *self.random.choice(kinds)(values, depth - 1)]
        return values

    def body(self, values, depth):
        self.lines.append(f"scf.yield {self.pick(self.statements(values, depth))} : i32 }}")

    def arithmetic(self, values, _):
        return [self.emit(f"arith.{self.random.choice(OPERATORS)} {self.pick(values)}, {self.pick(values)} : i32")]

    def select(self, values, _):
        return [self.emit(f"arith.select {self.condition(values)}, {self.pick(values)}, {self.pick(values)} : i32")]

    def any_call(self, values, _):
        name, (arity, results) = self.random.choice(list(self.callees.items()))
        return self.call(name, [self.pick(values) for _ in range(arity)], results)

    def call(self, name, passed, results):
        made = [self.fresh() for _ in range(results)]
        signature = f"({_types(len(passed))}) -> ({_types(results)})"
        self.lines.append(f"{', '.join(made)} = func.call @{name}({', '.join(passed)}) : {signature}")
        return made

    def conditional(self, values, depth):
        result = self.emit(f"scf.if {self.condition(values)} -> i32 {{")
        self.body(values, depth)
        self.lines.append("else {")
        self.body(values, depth)
        return [result]

    def switch(self, values, depth):
        selector = self.emit(f"arith.index_cast {self.pick(values)} : i32 to index")
        result = self.emit(f"scf.index_switch {selector} -> i32")
        for label in ("case 0", "case 2", "default"):
            self.lines.append(f"{label} {{")
            self.body(values, depth)
        return [result]

    def loop(self, values, depth):
        end = self.emit(f"arith.andi {self.pick(values)}, {self.constant(3)} : i32")
        counter, carried = self.fresh(), self.fresh()
        bounds = f"{self.constant(0)} to {end} step {self.constant(1)}"
        result = self.emit(f"scf.for {counter} = {bounds} iter_args({carried} = {self.pick(values)}) -> i32 : i32 {{")
        self.body([*values, counter, carried], depth)
        return [result]

    def while_loop(self, values, _):
        before, after = self.fresh(), self.fresh()
        start = self.emit(f"arith.andi {self.pick(values)}, {self.constant(3)} : i32")
        result = self.emit(f"scf.while ({before} = {start}) : (i32) -> i32 {{")
        goes_on = self.emit(f"arith.cmpi slt, {before}, {self.constant(self.random.randint(0, 3))} : i32")
        self.lines.append(f"scf.condition({goes_on}) {before} : i32 }} do {{ ^bb0({after}: i32):")
        self.lines.append(f"scf.yield {self.emit(f'arith.addi {after}, {self.constant(1)} : i32')} : i32 }}")
        return [result]


def _types(length):
    return ", ".join(["i32"] * length)
