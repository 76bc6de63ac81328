"""The process in which `batches` checks answers. It reads them from standard input, and writes verdicts."""

import faulthandler
import gc
import pickle
import signal
import sys
from functools import partial
from itertools import islice
from typing import Any

import sympy

from symchain import limits

_UNEVALUATED = {kind: partial(kind, evaluate=False) for kind in (sympy.Add, sympy.Mul, sympy.Pow, sympy.exp)}


class _Pickler(pickle.Pickler):
    """SymPy would work out each sum and product again as it is loaded, which takes as long as reading it did."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) in _UNEVALUATED:
            return _UNEVALUATED[type(value)], value.args
        return NotImplemented


def _send(record: Any) -> None:
    _Pickler(sys.stdout.buffer).dump(record)
    sys.stdout.buffer.flush()


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends a call to FLINT too
    try:
        jobs, settings, undiagnosed = pickle.load(sys.stdin.buffer)
    except (AttributeError, ImportError) as error:  # a state of a class that only the caller's script has
        return _send(str(error))
    vars(limits).update(settings)
    gc.freeze()  # the collector need not walk through SymPy's modules
    gc.set_threshold(100_000)  # nor, again and again, through its cache
    _send("")
    for key, answer in jobs:
        key.ready()  # not on the student's time
        # This watchdog needs no lock of the interpreter's, so it also ends a call to FLINT.
        faulthandler.dump_traceback_later(limits.answer_seconds, exit=True)
        for verdict in islice(key.verdicts(answer), 1 if key in undiagnosed else None):
            _send(verdict)
        faulthandler.cancel_dump_traceback_later()
        _send(None)


if __name__ == "__main__":
    main()
