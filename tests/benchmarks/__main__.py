"""Runs symchain and its peers on every workload, checks that the answers agree, and prints Markdown tables."""

import os
import random
import re
from pathlib import Path

import click

from tests.benchmarks import applications, growth, machine, marking, processes, workloads
from tests.benchmarks.timing import Run, run

OWN_LIMIT = 120
USUAL_LIMIT = 8.0  # a higher --limit is used only as far as it takes to settle a comparison
REPEATED_BELOW_SECONDS = 0.5
MARGIN = 1.25  # a peer is stopped this far past the point at which the comparison is settled


def finished(outcome):
    return isinstance(outcome, Run) and outcome.value is not None


def best_of_three(method, problem, tiny, limit):
    first = run(method, problem, tiny, limit)
    if not finished(first) or first.seconds > REPEATED_BELOW_SECONDS:
        return first
    return min([first, *filter(finished, (run(method, problem, tiny, limit) for _ in range(2)))])


def peer_runs(comparison, problem, tiny, ours, most, earlier):
    """Each peer's outcomes. `earlier` has the seconds that each method took, at least, on a smaller problem.

    The method that was quickest gets the whole limit. The others get enough to beat it, or to refute the goal.
    """
    entries = [(who, method) for who, methods in comparison.methods.items() for method in methods if who != "symchain"]
    needed = MARGIN * (comparison.goal or 1) * ours.seconds
    limit, outcomes = min(most, max(needed, USUAL_LIMIT)), {}
    for who, method in sorted(entries, key=lambda entry: earlier.get(entry[1], 0)):
        before = earlier.get(method, 0)
        if before >= limit or (needed > limit == most and 3 * before > limit):
            outcome = Run(before)
        elif (outcome := best_of_three(method, problem, tiny, limit)) is None:
            continue
        outcomes.setdefault(who, []).append(outcome)
        if isinstance(outcome, Run):
            earlier[method] = outcome.seconds
            limit = min(limit, max(MARGIN * outcome.seconds, 1) if finished(outcome) else max(needed, 2))
    return outcomes


def shown(seconds):
    return f"{float(f'{seconds:.2g}'):g}"


def table_row(comparison, ours, outcomes):
    for who, runs in outcomes.items():
        for theirs in filter(finished, runs if comparison.tolerance is not None else ()):
            if abs(theirs.value - ours.value) * round(1 / comparison.tolerance) > abs(theirs.value):
                raise click.ClickException(f"The answers of symchain and {who} differ on {comparison.name}.")
    timed = {who: [outcome for outcome in runs if isinstance(outcome, Run)] for who, runs in outcomes.items()}
    best = {
        who: min(list(filter(finished, runs)) or runs, key=lambda x: x.seconds) for who, runs in timed.items() if runs
    }
    order = sorted(best, key=lambda who: best[who].seconds)
    peers = [f"{who} {'' if finished(best[who]) else '> '}{shown(best[who].seconds)}" for who in order]
    peers += [f"{who} fails" for who in outcomes if who not in best]
    ratio = ""
    if order:
        times = best[order[0]].seconds / ours.seconds
        ratio = f"{times:,.{int(times < 10)}f}x"
        if not finished(best[order[0]]):
            ratio = f"> {ratio}" + ", unsettled" * (times < (comparison.goal or 1))
        elif times < (comparison.goal or 0):
            ratio = f"**{ratio}**"
    goal = f"{comparison.goal:g}x" if comparison.goal else ""
    return (
        f"| {' | '.join([comparison.name, shown(ours.seconds), ', '.join(peers), ratio, goal, str(ours.megabytes)])} |"
    )


def compare(comparisons, seed, limit):
    click.echo("| Workload | symchain | Peers | Ratio | Goal | MB |\n|---|---|---|---|---|---|")
    families = {}
    for comparison in comparisons:
        problem, tiny = comparison.make(random.Random(seed)), comparison.make_tiny(random.Random(seed))
        ours = best_of_three(comparison.methods["symchain"][0], problem, tiny, OWN_LIMIT)
        if not finished(ours):
            click.echo(f"| {comparison.name} | **{f'> {OWN_LIMIT}' if isinstance(ours, Run) else 'fails'}** | | | | |")
            continue
        earlier = families.setdefault(comparison.family or comparison.name, {})
        outcomes = peer_runs(comparison, problem, tiny, ours, limit, earlier) if limit else {}
        click.echo(table_row(comparison, ours, outcomes))


def growth_row(area, name, seed):
    runs = usual, larger = growth.runs(area, name, seed)
    stopped = f"**> {growth.LIMIT_SECONDS}**"
    cells = [shown(x.seconds) if finished(x) else stopped if isinstance(x, Run) else "**fails**" for x in runs]
    cells += (
        [f"{float(shown(larger.seconds / usual.seconds)):,g}x", str(larger.megabytes)]
        if all(map(finished, runs))
        else ["", ""]
    )
    return f"| {' | '.join([name, str(growth.queries(area)[name][0]), *cells])} |"


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--scale", default=1.0, show_default=True, help="Multiply every size from 15 up by this.")
@click.option(
    "--limit", default=USUAL_LIMIT, show_default=True, help="CPU seconds for one run of a peer; 0 leaves them out."
)
@click.option("--only", default="", help="Only rows whose name, or `area: name`, matches this regular expression.")
@click.option("--table", "tables", multiple=True, type=click.Choice(["peers", "growth", "start"]), help="Default: all.")
@click.argument("models", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(seed, scale, limit, only, tables, models):
    """Print CPU seconds as Markdown tables. MODELS are further workloads: files in Storm's DRN format, or folders."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # every contender has one thread
    click.echo(f"{machine.description()} Seed {seed}.\n")
    if not tables or "peers" in tables:
        files = [file for path in models for file in (sorted(path.glob("*.drn")) if path.is_dir() else [path])]
        comparisons = [*workloads.generated(scale), *map(workloads.published, files)]
        comparisons += [*applications.COMPARISONS, *processes.COMPARISONS, *marking.COMPARISONS]
        compare([comparison for comparison in comparisons if re.search(only, comparison.name)], seed, limit)
    if not tables or "growth" in tables:
        for area in growth.AREAS:
            if names := [name for name in growth.queries(area) if re.search(only, f"{area}: {name}")]:
                click.echo(f"\n| {area} | Size | Seconds | At ten times the size | Growth | MB |\n{'|---' * 6}|")
                for name in names:
                    click.echo(growth_row(area, name, seed))
    if not tables or "start" in tables:
        click.echo("\n| Command | Seconds | Against importing SymPy |\n|---|---|---|")
        times = machine.start_up_times()
        for command, seconds in times.items():
            click.echo(f"| `{command}` | {shown(seconds)} | {seconds / next(iter(times.values())):.2f}x |")


if __name__ == "__main__":
    main()
