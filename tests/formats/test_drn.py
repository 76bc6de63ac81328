import pytest
import sympy

import symchain as sc

HEAD = "@type: {}\n@parameters\np c\n@placeholders\n$0 : (p)/(1)\n@reward_models\nsteps cost\n@nr_states\n2\n@model\n"
END = "state 1 [0, 0] done\n\taction 0 [0, 0]\n\t\t1 : 1\n"
p, c = sympy.symbols("p c")


def read(tmp_path, kind, first):
    (path := tmp_path / "model.drn").write_text(HEAD.format(kind) + first + END)
    return sc.read(path)


def test_reward_models_are_read_substituted_and_written(tmp_path):
    chain = read(tmp_path, "DTMC", 'state 0 [1, c] init "a[1]"\n\taction 0 [0, $0]\n\t\t0 : 1-p\n\t\t1 : $0\n')
    assert chain.rewards == {"steps": {0: 1}, "cost": {0: c + p}}
    assert chain.labels["a[1]"] == {0}
    assert chain.expected_reward(chain.rewards["cost"], chain.labels["done"], start=0) == (c + p) / p
    assert chain.subs(p=1).rewards["cost"] == {0: c + 1}
    chain.write(tmp_path / "copy.drn")
    assert sc.read(tmp_path / "copy.drn").rewards == chain.rewards


def test_in_continuous_time_an_action_pays_at_every_move_even_a_loop(tmp_path):
    chain = read(tmp_path, "CTMC", "state 0 !5 [1, 0]\n\taction 0 [0, 7]\n\t\t0 : 2\n\t\t1 : 3\n")
    assert chain.rewards == {"steps": {0: 1}, "cost": {0: 35}}


@pytest.mark.parametrize(
    ("first", "words"),
    [
        ("state 0 [1]\n\taction 0\n\t\t1 : 1\n", "1 rewards"),
        ("state 0 [1, 2 +]\n\taction 0\n\t\t1 : 1\n", "reward cost at 0"),
        ("state 0\n\taction 0\n\t\t1 : 1/2\n\t\t1 : 1/2\n", "Line 14"),
        ("state 0\n\taction 0\n\t\t1 : 1\n\taction 0\n\t\t0 : 1\n", "second action"),
    ],
)
def test_damaged_files(tmp_path, first, words):
    with pytest.raises(sc.SymchainError, match=words):
        read(tmp_path, "DTMC", first)
