"""The examples run, and find the classical results."""

import math
import runpy
from pathlib import Path

import pytest
import sympy

GALLERY = Path(__file__).parent.parent / "examples"
p, a, t, rate, repair = sympy.symbols("p a t lambda mu")
odds, load = (1 - p) / p, rate / repair
erlang_b = a**3 / 6 / sum(a**k / math.factorial(k) for k in range(4))

CLASSICAL = {
    "two_heads": {"tosses": (2 + p * (1 - p)) / (1 - p * (1 - p))},
    "bold_and_timid": {"timid": (1 - odds**3) / (1 - odds**8), "bold": p * (p + (1 - p) * p)},
    "knight": {"return_time": 336 // 2},
    "ehrenfest": {"to_balance": sum(sympy.Rational(10, 2 * k + 1) for k in range(10))},
    "machine_repair": {
        "available": (repair + rate * sympy.exp(-(rate + repair) * t)) / (rate + repair),
        "idle": 1 / sum(math.perm(3, k) * load**k for k in range(4)),
    },
    "erlang": {"lost": erlang_b, "delayed": 3 * erlang_b / (3 - a * (1 - erlang_b)), "lines": 18},
    "extinction": {"poisson": -sympy.LambertW(-2 * sympy.exp(-2)) / 2},
}


@pytest.mark.parametrize("script", sorted(GALLERY.glob("*.py")), ids=lambda path: path.stem)
def test_script(script, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out
    for name, expected in CLASSICAL.get(script.stem, {}).items():
        assert sympy.simplify(found[name] - expected) == 0, name
