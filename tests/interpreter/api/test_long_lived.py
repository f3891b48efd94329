"""What a server, a notebook or a tuner needs: threads, interrupts, and memory that stays flat."""

import gc
import random
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import payload_ir
from interpreter import Session, TransformError, apply
from payload_ir.ir.terms import Interned
from payload_ir.rewriting import Listener

EXAMPLES = Path(__file__).parents[3] / "examples"

PAYLOAD = """
func.func @f(%n: index, %c: i1, %out: memref<4xf32>) {
  affine.for %i = 0 to %n {
    %m = memref.alloc() : memref<4xf32>
    memref.copy %m, %out : memref<4xf32> to memref<4xf32>
  }
  cf.br ^next(%n : index)
^next(%unused: index):
  return
}"""
STEPS = """
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.bufferization.buffer_loop_hoisting %f : !transform.any_op
    %g = transform.apply_registered_pass "lower-affine" to %f : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %g { transform.apply_patterns.canonicalization } : !transform.any_op
"""
FAILURE = 'transform.match.operation_name %g ["no.such"] : !transform.any_op'


def script(steps):
    return payload_ir.parse(f"""
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {steps}
        transform.yield
      }}
    }}""")


def settings():
    return sys.getrecursionlimit(), gc.isenabled()


class Interrupts:
    """Raises KeyboardInterrupt before chosen lines. Python drops a tracer that raises, so a profiler puts it back."""

    def __init__(self, *moments):
        self.moments, self.lines, self.raised = moments, 0, 0

    def trace(self, frame, event, _):
        if event == "line" and frame.f_code.co_filename != __file__:
            self.lines += 1
            if self.lines in self.moments:
                self.raised += 1
                raise KeyboardInterrupt
        return self.trace

    def rearm(self, frame, event, _):
        if sys.gettrace() is None:
            sys.settrace(self.trace)
            while frame is not None and frame.f_code.co_filename != __file__:
                frame.f_trace, frame = self.trace, frame.f_back

    def run(self, work):
        """Whether an interrupt came out."""
        sys.setprofile(self.rearm if len(self.moments) > 1 else None)
        sys.settrace(self.trace)
        try:
            work()
        except KeyboardInterrupt:
            return True
        except TransformError:
            pass
        finally:
            sys.setprofile(None)
            sys.settrace(None)
        return False


def seeded_interrupts(work, count):
    """Half come in pairs, the second soon enough to strike the rollback."""
    rng, counter = random.Random(0), Interrupts()
    counter.run(work)
    for _ in range(count):
        first = rng.randint(1, counter.lines)
        yield Interrupts(first) if rng.random() < 0.5 else Interrupts(first, first + rng.randint(1, 300))


def assert_sound(module):
    """The links, ranks and use lists agree with the text."""
    payload_ir.verify(module)
    ops = module.walk()
    for op in ops[1:]:
        assert not op.erased and (op.next.previous is op and op.is_before(op.next) if op.next else op.block.last is op)
        for value in (*op.operands, *op.results):
            assert set(value.users) == {user for user in ops if value in user.operands}


@pytest.mark.parametrize(("steps", "count"), [(STEPS, 1500), (STEPS + FAILURE, 500)], ids=["succeeds", "fails"])
def test_an_interrupt_leaves_the_payload_as_it_was_or_finished(steps, count):
    original, schedule, found = payload_ir.parse(PAYLOAD), script(steps), settings()
    finished = original.clone()
    Interrupts().run(lambda: apply(finished, schedule))
    allowed, struck, counted = {str(original), str(finished)}, 0, original.clone()
    for interrupts in seeded_interrupts(lambda: apply(counted, schedule), count):
        module = original.clone()
        assert interrupts.run(lambda module=module: apply(module, schedule)) == bool(interrupts.raised)
        struck += bool(interrupts.raised)
        assert str(module) in allowed, interrupts.moments
        assert settings() == found
        assert_sound(module)
    assert struck > 0.9 * count
    with paused_call() as finish:  # no lock was left held
        finish()


def test_a_session_goes_on_after_an_interrupt():
    def start():
        session = Session(payload_ir.parse(PAYLOAD))
        function = session.apply("structured.match", session.root, ops=["func.func"])
        loop = session.apply("structured.match", function, ops=["affine.for"])
        return session, loop, lambda: session.apply("apply_registered_pass", function, pass_name="lower-affine")

    def state(session, loop):
        return str(session.module), session.script, loop.is_valid and [op.name for op in loop.ops]

    session, loop, step = start()
    before = state(session, loop)
    step()
    after = state(session, loop)
    for interrupts in seeded_interrupts(start()[2], 400):
        session, loop, step = start()
        assert interrupts.run(step) == bool(interrupts.raised)
        if state(session, loop) == before:
            step()
        assert state(session, loop) == after, interrupts.moments
        assert_sound(session.module)


FIRST_CALLS = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import interpreter, payload_ir

sys.setswitchinterval(1e-5)
start = threading.Barrier(4)

def work(_):
    start.wait()
    module = payload_ir.load(sys.argv[1])
    interpreter.apply(module, sys.argv[2])
    return str(module)

with ThreadPoolExecutor(4) as pool:
    (output,) = set(pool.map(work, range(4)))
print(output)
"""


def test_threads_can_make_the_first_calls():
    command = [sys.executable, "-c", FIRST_CALLS, EXAMPLES / "scratch.mlir", EXAMPLES / "hoist-and-free.mlir"]
    for _ in range(3):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert "memref.dealloc" in done.stdout, done.stderr


@contextmanager
def paused_call():
    """A call of `apply` on another thread, which waits at its first edit."""
    inside, may_leave = threading.Event(), threading.Event()

    class Pause(Listener):
        def on_event(self, event):
            inside.set()
            may_leave.wait()

    thread = threading.Thread(
        target=lambda: apply(payload_ir.parse(PAYLOAD), script(STEPS), listeners=[Pause()]), daemon=True
    )
    thread.start()
    assert inside.wait(30)
    yield lambda: (may_leave.set(), thread.join())
    may_leave.set()


def test_calls_that_overlap_leave_the_runtime_as_they_found_it():
    found = settings()
    with paused_call() as finish_first, paused_call() as finish_second:
        finish_first()
        assert sys.getrecursionlimit() > found[0]
        finish_second()
    assert settings() == found


def test_the_types_and_constants_of_dead_modules_are_freed():
    def terms_alive_after(numbers):
        for n in numbers:
            type = f"tensor<{n}x2xi{n}>"
            payload_ir.parse(f"""func.func @f{n}(%a: {type}) -> {type} {{
              %c = arith.constant dense<{n % 2}> : {type}
              %i = arith.constant {n} : index
              %j = affine.apply affine_map<(d0) -> (d0 + {n})>(%i)
              return %c : {type}
            }}""")
        gc.collect()
        return sum(isinstance(each, Interned) for each in gc.get_objects())

    early = terms_alive_after(range(2, 600))
    assert terms_alive_after(range(600, 3000)) < early + 3000
