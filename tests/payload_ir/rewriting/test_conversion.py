import pytest

import payload_ir
from payload_ir.dialects import arith, cf, math
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import f32, f64, i32, i64
from payload_ir.rewriting import PatternSet, Rewriter
from payload_ir.rewriting.conversion import Conversion, ConversionPatterns, ConversionTarget, TypeConverter

DOUBLES = """
func.func @f(%a: f64, %b: f64) -> f64 {
  %0 = arith.addf %a, %b : f64
  %1 = arith.mulf %0, %a : f64
  %2 = math.sqrt %1 : f64
  return %2 : f64
}"""
CAST = "unrealized_conversion_cast"

NARROW = ConversionPatterns()


@NARROW.of(arith.AddF, arith.MulF)
def narrow(op, builder):
    return builder.replace(type(op).create(builder.operands, builder.result_types))


def narrowing():
    types = TypeConverter(lambda type: f32 if type is f64 else type)
    return types, ConversionTarget().legal_if(types.is_legal, "arith")


def turning(old, new, **registration):
    patterns = ConversionPatterns()
    patterns.of(old, **registration)(lambda op, builder: builder.replace(new(lhs=op.lhs, rhs=op.rhs)))
    return patterns


def converted(text, conversion, **options):
    module = payload_ir.parse(text)
    conversion.apply(Rewriter(), module, **options)
    payload_ir.verify(module)
    return module


def mnemonics(module):
    return [op.name.partition(".")[2] for op in module.walk()[2:-1]]


def refusal(text, conversion, **options):
    module = payload_ir.parse(text)
    before = str(module)
    with pytest.raises(Refusal) as caught:
        conversion.apply(Rewriter(), module, **options)
    assert str(module) == before
    return caught.value.diagnostics[0]


def test_casts_stand_only_where_converted_and_unconverted_ops_meet():
    types, target = narrowing()
    module = converted(DOUBLES, Conversion(target).add(NARROW, types))
    assert mnemonics(module) == [CAST, CAST, "addf", "mulf", CAST, "sqrt"]
    assert module.walk(arith.MulF)[0].result.type is f32


def test_materializations_take_the_place_of_the_casts_that_are_left():
    types, target = narrowing()
    types.target_materializations.append(lambda b, type, of: b.value(arith.TruncF(input=of[0], result_types=[type])))
    types.source_materializations.append(lambda b, type, of: b.value(arith.ExtF(input=of[0], result_types=[type])))
    module = converted(DOUBLES, Conversion(target).add(NARROW, types))
    assert mnemonics(module) == ["truncf", "truncf", "addf", "mulf", "extf", "sqrt"]


def test_a_use_may_be_converted_before_its_definition():
    text = """
    func.func @f(%a: f64) -> f64 {
      cf.br ^first
    ^second:
      %1 = arith.mulf %0, %0 : f64
      return %1 : f64
    ^first:
      %0 = arith.addf %a, %a : f64
      cf.br ^second
    }"""
    types, target = narrowing()
    module = converted(text, Conversion(target).add(NARROW, types))
    assert module.walk(arith.MulF)[0].lhs is module.walk(arith.AddF)[0].result
    assert mnemonics(module).count(CAST) == 2


def test_an_illegal_op_that_stays_undoes_everything_and_says_why():
    types, target = narrowing()
    patterns = ConversionPatterns()
    patterns.of(math.Sqrt)(lambda op, builder: builder.no_match("it would lose precision"))
    error = refusal(DOUBLES, Conversion(target.illegal(math.Sqrt)).add(NARROW, types).add(patterns))
    assert error.location.line == 5
    assert error.message.endswith("'math.sqrt' that was explicitly marked illegal: it would lose precision")


def test_a_full_conversion_leaves_no_unknown_op():
    types, target = narrowing()
    conversion = Conversion(target.legal("func", "builtin")).add(NARROW, types)
    assert refusal(DOUBLES, conversion, full=True).message == "failed to legalize operation 'math.sqrt'"


def test_a_type_without_a_conversion_is_the_reason():
    conversion = Conversion(ConversionTarget().illegal("arith.addf")).add(NARROW, TypeConverter(lambda type: None))
    assert refusal(DOUBLES, conversion).message.endswith("the type 'f64' has no conversion")


def test_a_pattern_that_leads_nowhere_is_undone_for_the_next():
    target = ConversionTarget().legal(Operation).illegal(arith.AddF, arith.DivF, arith.RemF)
    conversion = Conversion(target).add(turning(arith.AddF, arith.RemF)).add(turning(arith.RemF, arith.SubF))
    conversion.add(turning(arith.AddF, arith.DivF, benefit=2, name="dead_end"))
    module, rewriter, attempts = payload_ir.parse(DOUBLES), Rewriter(), []
    rewriter.log_attempt = attempts.append
    conversion.apply(rewriter, module)
    assert mnemonics(module) == ["subf", "mulf", "sqrt"]
    assert str(attempts[0]).endswith(
        "dead_end (benefit 2): no match: it leads to 'arith.divf', which no pattern makes legal"
    )


def test_patterns_that_undo_each_other_are_named():
    conversion = Conversion(ConversionTarget().illegal("arith"))
    conversion.add(turning(arith.AddF, arith.SubF, name="there")).add(turning(arith.SubF, arith.AddF, name="back"))
    assert refusal(DOUBLES, conversion).message == "the patterns do not converge: 'back', 'there'"


def test_plain_patterns_and_folds_are_steps_too():
    text = """
    func.func @f(%a: i32) -> i32 {
      %0 = arith.addi %a, %a : i32
      return %0 : i32
    }"""
    plain = PatternSet()

    @plain.of(arith.AddI)
    def to_and(op, rewriter):
        rewriter.replace(op, arith.AndI(lhs=op.lhs, rhs=op.rhs))
        return True

    assert (
        mnemonics(converted(text, Conversion(ConversionTarget().illegal("arith"), fold=True).add_rewrites(plain))) == []
    )


def test_a_block_argument_can_become_several():
    text = """
    func.func @f(%a: i64, %flag: i1) -> i64 {
      cf.br ^exit(%a, %flag : i64, i1)
    ^exit(%b: i64, %c: i1):
      return %b : i64
    }"""
    types = TypeConverter(lambda type: [i32, i32] if type is i64 else type)
    patterns = ConversionPatterns()

    @patterns.of(cf.Br)
    def branch(op, builder):
        builder.convert_signature(op.successors[0])
        builder.rewriter.modify(op, operands=[half for whole in op.operands for half in builder.expanded(whole)])
        return True

    module = converted(text, Conversion(ConversionTarget().legal_if(types.is_legal, "cf")).add(patterns, types))
    assert "^bb1(%1: i32, %2: i32, %3: i1)" in str(module)
    assert f"{CAST} %1, %2 : i32, i32 to i64" in str(module)
