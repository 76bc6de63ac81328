"""The computer and versions behind a table, and how long commands take to start on it."""

import os
import platform
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

COMMANDS = [
    'python -c "import sympy"',
    "symchain --help",
    "symchain analyze examples/two_heads.csv",
    "symchain solve examples/two_heads.toml --steps",
]


def description():
    processor = platform.processor()
    with suppress(OSError, TypeError):
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    versions = [f"Python {platform.python_version()}"]
    for package in ("sympy", "mpmath", "python-flint", "numpy", "stormpy"):
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    if shutil.which("gp"):
        versions.append(f"PARI/GP {subprocess.check_output(['gp', '--version-short'], text=True).strip()}")
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}. {', '.join(versions)}."


def start_up_times():
    """The least CPU time of several runs, taken in turn so that each meets the same conditions."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once(command, environment):
        program, *arguments = shlex.split(command)
        before, prefix = used(), [] if program == "python" else ["-m", program]
        subprocess.run(
            [sys.executable, *prefix, *arguments],
            cwd=Path(__file__).parents[2],
            env=environment,
            capture_output=True,
            check=True,
        )
        return used() - before

    with tempfile.TemporaryDirectory() as cache:  # an installed package has its bytecode
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        rounds = [[once(command, environment) for command in COMMANDS] for _ in range(8)]
    return dict(zip(COMMANDS, map(min, zip(*rounds))))
