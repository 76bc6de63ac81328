"""Runs every contender on every workload, each in its own process, checks the answers and prints a table."""

import multiprocessing
import os
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from tests.benchmarks import workloads
from tests.benchmarks.contenders import METHODS, measure

REPEATED_BELOW_SECONDS = 1


def run_once(method, problem, warm_up, limit):
    context = multiprocessing.get_context("spawn")
    results, report = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(method, problem, warm_up, report))
    process.start()
    report.close()
    try:
        return results.recv() if results.poll(limit + 2) else f"over {limit}"
    except EOFError:
        return "error"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.join()


def best(methods, problem, warm_up, limit):
    """The fastest (seconds, value) among a contender's methods, or why there is none."""
    outcomes = []
    for method in methods:
        outcomes.append(outcome := run_once(method, problem, warm_up, limit))
        if isinstance(outcome, tuple):
            limit = min(limit, round(2 * outcome[0]) + 3)
            if outcome[0] < REPEATED_BELOW_SECONDS:
                outcomes += [run_once(method, problem, warm_up, limit) for _ in range(2)]
    finished = [outcome for outcome in outcomes if isinstance(outcome, tuple)]
    return min(finished, key=lambda outcome: outcome[0]) if finished else max(outcomes)


def table_row(name, outcomes, limit):
    ours, *peers = outcomes
    cells = [f"{outcome[0]:.2g}" if isinstance(outcome, tuple) else outcome for outcome in outcomes]
    finished = [outcome for outcome in peers if isinstance(outcome, tuple)]
    if not isinstance(ours, tuple) or not any(peers):
        ratio = ""
    elif any(abs(value - ours[1]) > abs(value) / 10**40 for _, value in finished):
        raise click.ClickException(f"The answers differ on {name}.")
    else:
        ratio = f"{min(finished)[0] / ours[0]:.1f}x" if finished else f"over {limit / ours[0]:.0f}x"
    return f"| {' | '.join([name, *cells, ratio])} |"


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--limit", default=25, show_default=True, help="Seconds for one run.")
@click.option("--only", default="", help="Only the workloads whose name contains this.")
@click.option("--alone", is_flag=True, help="Leave out the peers.")
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(seed, limit, only, alone, files):
    """Print CPU seconds as a Markdown table. FILES are further workloads, in Storm's DRN format."""
    problems = workloads.generated(seed)
    tiny = partial(workloads.ruin, None, 4)
    problems |= {f"{file.stem}, from the file": [partial(workloads.from_file, file), tiny] for file in files}
    names = ["symchain"] if alone else list(METHODS)
    click.echo(f"| Workload | {' | '.join(names)} | Against the fastest peer |\n{'|---' * (len(names) + 2)}|")
    for name, (make, make_tiny) in problems.items():
        if only in name:
            problem, warm_up = make(), make_tiny()
            click.echo(table_row(name, [best(METHODS[who], problem, warm_up, limit) for who in names], limit))


if __name__ == "__main__":
    main()
