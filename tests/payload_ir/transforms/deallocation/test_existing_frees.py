"""Programs that free some buffers already, themselves or in a callee, and results that are views."""

import pytest

import payload_ir
from payload_ir.dialects import func, memref
from payload_ir.execution import execute
from payload_ir.ir.diagnostics import Refusal
from tests.support.passes import after, checked_run

FREE, PIPELINE = "buffer-deallocation", "buffer-deallocation-pipeline"
WINDOW = """
  %bytes = memref.alloc() : memref<16xi8>
  %four = arith.constant 4 : index
  %window = memref.view %bytes[%four][] : memref<16xi8> to BUF
"""


def program(body, callee=""):
    """`body` runs once with `%c` true and once with it false."""
    text = f"""
      {callee}
      func.func private @kernel(%c: i1, %given: BUF) {{
        {body}
        return
      }}
      func.func @main() {{
        %yes = arith.constant true
        %no = arith.constant false
        %given = memref.alloca() : BUF
        %zero = arith.constant 0 : i32
        memref.store %zero, %given[] : BUF
        call @kernel(%yes, %given) : (i1, BUF) -> ()
        call @kernel(%no, %given) : (i1, BUF) -> ()
        return
      }}"""
    return payload_ir.parse(text.replace("BUF", "memref<i32>"))


def run_after(module, *passes):
    freed = after(module, *passes)
    checked_run(freed, execute(module, "main"))
    return freed


TWO_RESULTS = program(
    "%r:2 = call @two(%c, %given) : (i1, BUF) -> (BUF, BUF)  memref.copy %r#0, %r#1 : BUF to BUF",
    """func.func private @two(%c: i1, %given: BUF) -> (BUF, BUF) {
      %a = bufferization.clone %given : BUF to BUF
      %b = bufferization.clone %given : BUF to BUF
      %either = arith.select %c, %a, %b : BUF
      return %a, %either : BUF, BUF
    }""",
)
NEW_OR_GIVEN = program(
    "%r = call @pick(%c, %given) : (i1, BUF) -> BUF  memref.copy %r, %given : BUF to BUF",
    """func.func private @pick(%c: i1, %given: BUF) -> BUF {
      %r = scf.if %c -> BUF {
        %new = memref.alloc() : BUF
        memref.copy %given, %new : BUF to BUF
        scf.yield %new : BUF
      } else {
        scf.yield %given : BUF
      }
      return %r : BUF
    }""",
)


@pytest.mark.parametrize("module", [TWO_RESULTS, NEW_OR_GIVEN])
@pytest.mark.parametrize("first", [PIPELINE, "ownership-based-buffer-deallocation"])
@pytest.mark.parametrize("second", [PIPELINE, FREE])
def test_output_of_mlirs_passes_is_taken_again(module, first, second):
    run_after(module, first, second)


def test_helper_call_goes_with_its_arrays():
    def kernel(module):
        return next(each for each in module.walk(func.Func) if each.sym_name == "kernel")

    assert "@dealloc_helper" in str(kernel(after(TWO_RESULTS, PIPELINE)))
    again = kernel(run_after(TWO_RESULTS, PIPELINE, FREE))
    assert "@dealloc_helper" not in str(again)
    assert not again.walk(memref.Alloc)


def test_one_condition_guards_several_frees():
    body = """
      %r:2 = scf.if %c -> (BUF, BUF) {
        %a = memref.alloc() : BUF
        %b = memref.alloc() : BUF
        scf.yield %a, %b : BUF, BUF
      } else {
        scf.yield %given, %given : BUF, BUF
      }
      scf.if %c {
        memref.dealloc %r#0 : BUF
        memref.dealloc %r#1 : BUF
      }"""
    run_after(program(body), FREE)


@pytest.mark.parametrize("otherwise", ["", "else { memref.dealloc %a : BUF }"])
def test_callee_frees_on_one_side_of_a_condition(otherwise):
    callee = """func.func private @consume(%a: BUF, %c: i1) {
      cf.cond_br %c, ^aside, ^end
    ^aside:
      cf.br ^end
    ^end:
      memref.dealloc %a : BUF
      return
    }"""
    body = "%a = memref.alloc() : BUF  scf.if %c { func.call @consume(%a, %c) : (BUF, i1) -> () }" + otherwise
    freed = run_after(program(body, callee), FREE)
    assert str(after(freed, FREE)) == str(freed)


@pytest.mark.parametrize("start", ["false", "true"])
def test_callee_frees_under_a_flag_that_goes_round_a_loop(start):
    callee = f"""func.func private @callee(%a: BUF, %c: i1) {{
      %start = arith.constant {start}
      %flag = affine.for %i = 0 to 3 iter_args(%so_far = %start) -> i1 {{
        %next = arith.andi %so_far, %c : i1
        affine.yield %next : i1
      }}
      scf.if %flag {{ memref.dealloc %a : BUF }}
      return
    }}"""
    module = program("%a = memref.alloc() : BUF  call @callee(%a, %c) : (BUF, i1) -> ()", callee)
    if start == "false":
        run_after(module, FREE)
    else:
        with pytest.raises(Refusal, match="on some paths only"):
            after(module, FREE)


def test_pipeline_hands_a_view_to_one_owner():
    body = f"""
      %r = scf.if %c -> BUF {{ {WINDOW} scf.yield %window : BUF }} else {{ scf.yield %given : BUF }}
      memref.copy %given, %r : BUF to BUF"""
    run_after(program(body), PIPELINE)


def test_callee_returns_a_view_of_a_new_buffer_or_its_argument():
    callee = f"""func.func private @pick(%c: i1, %given: BUF) -> BUF {{
      {WINDOW}
      %r = arith.select %c, %window, %given : BUF
      return %r : BUF
    }}"""
    run_after(program("%r = call @pick(%c, %given) : (i1, BUF) -> BUF", callee), FREE)


def test_view_returned_before_its_allocation_is_not_freed_twice():
    types = "BUF, memref<16xi8>"
    callee = f"func.func private @both() -> ({types}) {{ {WINDOW} return %window, %bytes : {types} }}"
    with pytest.raises(Refusal, match="its address does not show who owns it"):
        after(program(f"%r:2 = call @both() : () -> ({types})", callee), FREE)
