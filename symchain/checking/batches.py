"""Many answers at once, each under a hard limit on time.

FLINT cannot be interrupted, and aborts the interpreter when memory runs out. So a task starts a process of its own,
which ends itself when an answer takes too long. The task can then run in any executor: a thread, a process, or Dask.
"""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import nullcontext, suppress
from itertools import count
from typing import Any

from symchain import limits
from symchain.checking.keys import Key
from symchain.checking.verdicts import Verdict
from symchain.errors import SymchainError

Job = tuple[Key, Any]

_FEWEST_IN_A_TASK, _MOST_IN_A_TASK = 200, 5_000  # a process takes about a second to start


def check_all(
    answers: Iterable[Any], expected: Any, assume: Any = None, *, executor: Executor | None = None, **settings: Any
) -> list[Verdict]:
    """The verdicts of `check` on many answers to one question, in their order.

    Equal texts are checked once. An answer that takes over `limits.answer_seconds`, or ends its process, is
    "undecided", and the others are not affected. The work is spread over the cores, or over `executor`.

    >>> [verdict.kind for verdict in check_all(["1/3", "0.33", "0.3", "third"], "1/3")]
    ['exact', 'rounded', 'wrong', 'unreadable']
    """
    key = Key(expected, assume, **settings)
    return check_jobs([(key, answer) for answer in answers], executor)


def check_jobs(
    jobs: Sequence[Job], executor: Executor | None = None, progress: Callable[[int, int], None] | None = None
) -> list[Verdict]:
    """`progress` is told how many of the different answers are done, and how many there are."""
    places: dict[Key, dict[Any, list[int]]] = {}
    for place, (key, answer) in enumerate(jobs):
        places.setdefault(key.ready(), {}).setdefault(answer if isinstance(answer, str) else place, []).append(place)
    groups = [group for by_answer in places.values() for group in by_answer.values()]
    cores = os.cpu_count() or 1
    size = min(_MOST_IN_A_TASK, max(_FEWEST_IN_A_TASK, math.ceil(len(groups) / cores)))
    settings = {name: value for name, value in vars(limits).items() if isinstance(value, int | float)}
    done = count(1)

    def tick() -> None:
        if progress:
            progress(next(done), len(groups))

    verdicts: dict[int, Verdict] = {}
    with nullcontext(executor) if executor else ThreadPoolExecutor(cores) as pool:
        shares = [groups[start : start + size] for start in range(0, len(groups), size)]
        tasks = {
            pool.submit(supervised, [jobs[group[0]] for group in share], settings, None if executor else tick): share
            for share in shares
        }
        for task in as_completed(tasks):
            for group, verdict in zip(tasks[task], task.result()):
                verdicts |= dict.fromkeys(group, verdict)
                if executor:  # whose workers may be out of the reach of a function
                    tick()
    return [verdicts[place] for place in range(len(jobs))]


def supervised(jobs: Sequence[Job], settings: dict[str, Any], tick: Callable[[], None] | None) -> list[Verdict]:
    """A process that ends early is followed by a new one, which starts after the answer at fault."""
    verdicts: list[Verdict] = []
    undiagnosed: set[Key] = set()
    stopped = f"It could not be checked in {settings['answer_seconds']} seconds. Try a simpler form."
    while len(verdicts) < len(jobs):
        latest = None
        for record in _records(jobs[len(verdicts) :], settings, undiagnosed):
            if record is not None:
                latest = record
                continue
            verdicts.append(latest)  # type: ignore[arg-type]
            latest = None
            if tick:
                tick()
        if len(verdicts) < len(jobs):
            if latest is not None:  # only the search for a slip took too long
                undiagnosed.add(jobs[len(verdicts)][0])
            verdicts.append(Verdict("undecided", "out-of-time", stopped) if latest is None else latest)
            if tick:
                tick()
    return verdicts


def _records(jobs: Sequence[Job], settings: dict[str, Any], undiagnosed: set[Key]) -> Iterator[Verdict | None]:
    """The verdicts on each answer, and then None."""
    command = [sys.executable, "-P", "-m", "symchain.checking.worker"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)}
    environment.setdefault("SYMPY_CACHE_SIZE", "20000")  # the answers to one question have many parts in common
    request, pipe = pickle.dumps((jobs, settings, undiagnosed)), subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as worker:
        assert worker.stdin and worker.stdout
        fault = "it did not start"
        try:
            with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                worker.stdin.write(request)
                worker.stdin.close()
                fault = pickle.load(worker.stdout)
                while not fault:
                    yield pickle.load(worker.stdout)
        finally:
            worker.kill()
    if fault:
        raise SymchainError(f"A worker process could not take the key: {fault}. Call check for each answer instead.")
