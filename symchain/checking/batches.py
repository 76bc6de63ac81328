"""Many answers at once, each under a hard limit on time.

FLINT cannot be interrupted, and aborts the interpreter when memory runs out. So a task starts a process of its own,
which ends itself when an answer takes too long. The task can then run in any executor: a thread, a process, or Dask.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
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

    # Another executor's workers may be out of the reach of this process's functions.
    crew = None if executor else _Crew(tick)
    shares = [groups[start : start + size] for start in range(0, len(groups), size)]
    verdicts: dict[int, Verdict] = {}
    with ExitStack() as leaving:  # by Ctrl-C too, after which no task may start or go on
        pool = executor or leaving.enter_context(ThreadPoolExecutor(cores))
        if crew:
            leaving.callback(crew.dismiss)
        tasks = {pool.submit(supervised, [jobs[x[0]] for x in share], settings, crew): share for share in shares}
        leaving.callback(lambda: [task.cancel() for task in tasks])
        for task in as_completed(tasks):
            for group, verdict in zip(tasks[task], task.result()):
                verdicts |= dict.fromkeys(group, verdict)
                if executor:
                    tick()
    return [verdicts[place] for place in range(len(jobs))]


class _Crew:
    """The worker processes of one batch. `tick` is called after each answer."""

    def __init__(self, tick: Callable[[], None] = lambda: None) -> None:
        self.tick = tick
        self._workers: list[subprocess.Popen[bytes]] = []
        self._lock, self._dismissed = threading.Lock(), False

    def start(self) -> subprocess.Popen[bytes]:
        command, pipe = [sys.executable, "-P", "-m", "symchain.checking.worker"], subprocess.PIPE
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)}
        environment.setdefault("SYMPY_CACHE_SIZE", "20000")  # the answers to one question have many parts in common
        with self._lock:
            if self._dismissed:
                raise CancelledError
            worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
            self._workers.append(worker)
        return worker

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            for worker in self._workers:
                worker.kill()


def supervised(jobs: Sequence[Job], settings: dict[str, Any], crew: _Crew | None) -> list[Verdict]:
    """A process that ends early is followed by a new one, which starts after the answer at fault."""
    crew = crew or _Crew()
    verdicts: list[Verdict] = []
    undiagnosed: set[Key] = set()
    stopped = f"It could not be checked in {settings['answer_seconds']} seconds. Try a simpler form."
    while len(verdicts) < len(jobs):
        latest = None
        for record in _records(pickle.dumps((jobs[len(verdicts) :], settings, undiagnosed)), crew):
            if record is None:
                verdicts.append(latest)  # type: ignore[arg-type]
                crew.tick()
            latest = record
        if len(verdicts) < len(jobs):
            if latest is not None:  # only the search for a slip took too long
                undiagnosed.add(jobs[len(verdicts)][0])
            verdicts.append(Verdict("undecided", "out-of-time", stopped) if latest is None else latest)
            crew.tick()
    return verdicts


def _records(request: bytes, crew: _Crew) -> Iterator[Verdict | None]:
    """The verdicts on each answer, and then None."""
    fault = "it did not start"
    with suppress(BrokenPipeError), crew.start() as worker:
        assert worker.stdin and worker.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                worker.stdin.write(request)
                worker.stdin.close()
                fault = pickle.load(worker.stdout)
                while not fault:
                    yield pickle.load(worker.stdout)
        finally:
            worker.kill()
    if worker.returncode == -signal.SIGINT:  # a terminal sends Ctrl-C to the workers too
        raise KeyboardInterrupt
    if fault:
        raise SymchainError(f"A worker process could not take the key: {fault}. Call check for each answer instead.")
