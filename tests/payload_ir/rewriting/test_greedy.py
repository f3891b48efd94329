import pytest

import payload_ir
from payload_ir.dialects import arith, func, scf
from payload_ir.rewriting.greedy import GreedyDriver
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import apply_patterns
from payload_ir.transforms.cleanup.dce import eliminate_dead_code

CHAIN = """
func.func @f(%a: i8, %b: i8) -> i8 {
  %0 = arith.addi %a, %b : i8
  %1 = arith.addi %0, %b : i8
  %2 = arith.addi %1, %b : i8
  return %2 : i8
}"""


def turning(old, new, **registration):
    patterns = PatternSet()

    @patterns.of(old, **registration)
    def turn(op, rewriter):
        rewriter.replace(op, new(lhs=op.lhs, rhs=op.rhs))
        return True

    return patterns


def mnemonics(module):
    return [op.name.removeprefix("arith.") for op in module.walk() if op.dialect == "arith"]


def test_a_union_has_the_patterns_of_both_and_leaves_them_as_they_were():
    first, second = turning(arith.AddI, arith.ShLI), turning(arith.ShLI, arith.MulI)
    both, alone = payload_ir.parse(CHAIN), payload_ir.parse(CHAIN)
    assert apply_patterns(Rewriter(), both, first | second) == (True, True)
    apply_patterns(Rewriter(), alone, first)
    assert (mnemonics(both), mnemonics(alone)) == (["muli"] * 3, ["shli"] * 3)
    assert apply_patterns(Rewriter(), both, first) == (False, True)


def test_limits_stop_patterns_that_undo_each_other():
    cycle = turning(arith.AddI, arith.MulI) | turning(arith.MulI, arith.AddI)
    driver = GreedyDriver(patterns=cycle, max_rewrites=5)
    assert driver.rewrite_inside(Rewriter(), payload_ir.parse(CHAIN)) == (True, False)


def test_the_direction_decides_which_op_comes_first():
    for top_down, expected in ((True, ["subi", "addi", "addi"]), (False, ["addi", "addi", "subi"])):
        driver = GreedyDriver(
            patterns=turning(arith.AddI, arith.SubI), top_down=top_down, max_iterations=1, max_rewrites=1
        )
        driver.rewrite_inside(Rewriter(), module := payload_ir.parse(CHAIN))
        assert mnemonics(module) == expected


def test_strictness_says_how_far_rewriting_spreads():
    driver = GreedyDriver(patterns=turning(arith.AddI, arith.SubI) | turning(arith.SubI, arith.MulI))
    outcomes = {
        "existing ops": ["addi", "subi", "addi"],
        "existing and new ops": ["addi", "muli", "addi"],
        "any op": ["muli", "muli", "muli"],
    }
    for strictness, expected in outcomes.items():
        module = payload_ir.parse(CHAIN)
        driver.rewrite_ops(Rewriter(), module.walk(arith.AddI)[1:2], strictness)
        assert mnemonics(module) == expected


def test_constants_are_pooled_and_moved_right():
    module = payload_ir.parse("""
        func.func @f(%a: i8, %go: i1) -> i8 {
          %0 = scf.if %go -> i8 {
            %three = arith.constant 3 : i8
            %product = arith.muli %three, %a : i8
            scf.yield %product : i8
          } else {
            %three = arith.constant 3 : i8
            scf.yield %three : i8
          }
          return %0 : i8
        }""")
    apply_patterns(Rewriter(), module, PatternSet())
    (constant,), (product,) = module.walk(arith.Constant), module.walk(arith.MulI)
    assert isinstance(constant.parent, func.Func)
    assert product.rhs is constant.result


def test_a_loop_is_not_revisited_for_each_change_in_its_body():
    body = "\n".join(f"%v{i + 1} = arith.addi %v{i}, %n : index" for i in range(500))
    module = payload_ir.parse(f"""
        func.func @f(%n: index) -> index {{
          %0 = scf.for %i = %n to %n step %n iter_args(%v0 = %n) -> index {{
            {body}
            scf.yield %v500 : index
          }}
          return %0 : index
        }}""")
    patterns, additions_left = turning(arith.AddI, arith.SubI), []
    patterns.of(scf.For)(lambda op, _: additions_left.append(len(op.walk(arith.AddI))))
    GreedyDriver(patterns=patterns, top_down=True, max_iterations=1).rewrite_inside(Rewriter(), module)
    assert len(additions_left) < 50
    assert additions_left[-1] == 0


def test_a_folding_builder_leaves_no_op_that_folds():
    module = payload_ir.parse(CHAIN)
    last = module.walk(arith.AddI)[-1]
    builder = Rewriter().after(last)
    assert builder.fold(arith.AndI(lhs=last.result, rhs=last.result)) is last.result
    assert isinstance(builder.fold(arith.MulI(lhs=last.result, rhs=last.lhs)).producer, arith.MulI)
    assert mnemonics(module) == ["addi", "addi", "addi", "muli"]
    assert eliminate_dead_code(builder.rewriter, module)
    assert mnemonics(module) == ["addi"] * 3


def test_an_endless_cycle_is_an_error_that_names_its_patterns():
    cycle = turning(arith.AddI, arith.MulI, name="there") | turning(arith.MulI, arith.AddI, name="back")
    rewriter = Rewriter()
    with pytest.raises(payload_ir.DiagnosticError, match="do not converge: 'back', 'there'"):
        apply_patterns(rewriter, payload_ir.parse(CHAIN), cycle)
    assert rewriter.edit_count < 20_000


def test_endless_growth_is_an_error_too(monkeypatch):
    monkeypatch.setattr("payload_ir.rewriting.convergence.MAX_NEW_OPS", 300)
    patterns = PatternSet()

    @patterns.of(arith.AddI)
    def grow(op, rewriter):
        rewriter.replace(op, arith.AddI(lhs=rewriter.before(op).clone(op).result, rhs=op.rhs))
        return True

    with pytest.raises(payload_ir.DiagnosticError, match="'grow'; they have created more than 300 ops"):
        apply_patterns(Rewriter(), payload_ir.parse(CHAIN), patterns)


def test_the_greater_benefit_goes_first_also_across_sets():
    module = payload_ir.parse(CHAIN)
    apply_patterns(Rewriter(), module, turning(arith.AddI, arith.MulI) | turning(arith.AddI, arith.ShLI, benefit=2))
    assert mnemonics(module) == ["shli"] * 3


def test_each_attempt_is_logged_with_its_own_reason():
    patterns, rewriter, attempts = PatternSet(), Rewriter(), []
    patterns.of(func.Return, name="picky")(lambda op, rewriter: rewriter.no_match("it is Tuesday"))
    patterns.of(func.Return, name="silent")(lambda op, rewriter: False)
    rewriter.log_attempt = attempts.append
    apply_patterns(rewriter, payload_ir.parse(CHAIN), patterns)
    assert list(map(str, attempts)) == [
        "<string>:6:3: 'func.return': picky (benefit 1): no match: it is Tuesday",
        "<string>:6:3: 'func.return': silent (benefit 1): no match",
    ]
