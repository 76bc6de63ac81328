"""One measurement: a method, in a process of its own, under a limit on CPU time."""

import gc
import multiprocessing
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy

# No contender's time includes imports.
_PRELOADED = ["tests.benchmarks.contenders", "symchain.files"]
_PRELOADED += [f"symchain.algebra.{name}" for name in ("lifting", "interpolation", "refinement")]
_limit = 0  # CPU seconds, set in the measuring process


class Comparison(NamedTuple):
    """A row of the table. The makers take a seeded `random.Random`, and a method gives `(seconds, value)`."""

    name: str
    make: Callable
    make_tiny: Callable
    methods: Mapping[str, Sequence[Callable]]
    goal: float | None = 2
    tolerance: float | None = 1e-40
    family: str = ""
    """Rows of one family come in rising size, so a peer takes at least as long as it did on the last."""


class Run(NamedTuple):
    seconds: float
    value: Fraction | None = None
    """None if the run was stopped."""
    megabytes: int = 0


class NotApplicable(Exception):
    pass


def seconds_allowed():
    return _limit


def _cpu_seconds():
    """With those of finished workers, and of TeX."""
    return time.thread_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(work):
    """The timer's signal has no handler, so it ends the process even inside a library."""
    gc.collect()
    signal.setitimer(signal.ITIMER_PROF, _limit)
    began = _cpu_seconds()
    answer = work()
    seconds = _cpu_seconds() - began
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seconds, answer


def _measure(method, problem, tiny, limit, report):
    """A tiny problem first loads whatever is loaded lazily."""
    global _limit
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
    gc.freeze()  # the collector need not walk through the other contenders' libraries
    try:
        _limit = 30
        method(tiny)
        _limit = limit
        seconds, value = method(problem)
        value = sympy.Rational(value or 0)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        report.send(Run(seconds, Fraction(value.p, value.q), megabytes))
    except NotApplicable:
        report.send(None)
    except TimeoutError:
        report.send(Run(limit))
    except Exception as error:
        print(
            f"{getattr(method, 'func', method).__name__}: {traceback.format_exception_only(error)[-1]:.200}",
            file=sys.stderr,
            end="",
        )
        report.send("fails")


def run(method, problem, tiny, limit):
    """A `Run`; "fails"; or None if the method does not apply."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    results, report = context.Pipe(duplex=False)
    process = context.Process(target=_measure, args=(method, problem, tiny, limit, report))
    process.start()
    report.close()
    try:
        return results.recv() if results.poll(10 * limit + 120) else "fails"
    except EOFError:
        process.join()
        return Run(limit) if process.exitcode == -signal.SIGPROF else "fails"
    finally:
        process.kill()
        process.join()
