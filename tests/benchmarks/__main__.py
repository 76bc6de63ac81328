"""Runs every contender on every workload, each in its own process, checks the answers and prints a table."""

import multiprocessing
import re
import signal
from functools import partial
from pathlib import Path

import click

from tests.benchmarks import workloads
from tests.benchmarks.contenders import METHODS, Run, measure

REPEATED_BELOW_SECONDS = 0.7
OWN_LIMIT = 120
OVER = "over"


def run_once(method, problem, warm_up, limit):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.benchmarks.contenders", "symchain.chains"])
    results, report = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(method, problem, warm_up, limit, report))
    process.start()
    report.close()
    try:
        return results.recv() if results.poll(10 * limit + 60) else "error"
    except EOFError:
        process.join()
        return OVER if process.exitcode == -signal.SIGPROF else "error"
    finally:
        process.kill()
        process.join()


def best(methods, problem, warm_up, limit, failed):
    """The fastest run among a contender's methods, or why there is none.

    `failed` holds the methods that did not finish a smaller problem of the same family. They are not tried again.
    """
    outcomes = []
    for method in methods:
        outcome = failed.get(method) or run_once(method, problem, warm_up, limit)
        outcomes.append(outcome)
        if isinstance(outcome, Run):
            limit = min(limit, 2 * outcome.seconds + 0.5)
            if outcome.seconds < REPEATED_BELOW_SECONDS:
                outcomes += [run_once(method, problem, warm_up, limit) for _ in range(2)]
        elif outcome == OVER and not any(isinstance(earlier, Run) for earlier in outcomes):
            failed[method] = outcome
    finished = [outcome for outcome in outcomes if isinstance(outcome, Run)]
    return min(finished) if finished else max(outcomes)


def table_row(name, outcomes, limit):
    ours, *peers = outcomes
    cells = [f"{float(f'{run.seconds:.2g}'):g}" if isinstance(run, Run) else run for run in outcomes]
    finished = [run for run in peers if isinstance(run, Run)]
    if not isinstance(ours, Run):
        return f"| {' | '.join([name, *cells])} | | |"
    if any(abs(run.value - ours.value) > abs(run.value) / 10**40 for run in finished):
        raise click.ClickException(f"The answers differ on {name}.")
    ratio = (min(finished).seconds if finished else limit) / ours.seconds
    shown = f"{ratio:,.{int(ratio < 10)}f}x" if finished else f"over {ratio:,.0f}x" * (OVER in peers and ratio > 1)
    return f"| {' | '.join([name, *cells, shown, str(ours.megabytes)])} |"


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--scale", default=1.0, show_default=True, help="Multiply every size from 15 up by this.")
@click.option("--limit", default=8, show_default=True, help="CPU seconds for one run of a peer.")
@click.option("--only", default="", help="Only the workloads whose name matches this regular expression.")
@click.option("--alone", is_flag=True, help="Leave out the peers.")
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(seed, scale, limit, only, alone, files):
    """Print CPU seconds as a Markdown table. FILES are further workloads, in Storm's DRN format."""
    problems = list(workloads.generated(seed, scale))
    for file in files:
        problems.append((file, f"{file.stem}, from the file", partial(workloads.from_file, file), None))
    limits = {"symchain": OWN_LIMIT} | {peer: limit for peer in METHODS if peer != "symchain" and not alone}
    click.echo(f"| Workload | {' | '.join(limits)} | Ratio | MB |\n{'|---' * (len(limits) + 3)}|")
    failed = {}
    for family, name, make, make_tiny in problems:
        if re.search(only, name):
            problem = make()
            warm_up = make_tiny() if make_tiny else workloads.ruin(None, 4)
            known = failed.setdefault(family, {})
            outcomes = [best(METHODS[who], problem, warm_up, seconds, known) for who, seconds in limits.items()]
            click.echo(table_row(name, outcomes, limit))


if __name__ == "__main__":
    main()
