"""Runs whole processes side by side, and prints their times, peak memory and ratios."""

import os
import statistics
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
SQLGEN: Command = (sys.executable, "-m", "sqlgen")
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "YDATA_PROFILING_NO_ANALYTICS": "true",
    "SCARF_NO_ANALYTICS": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Bench:
    """What a benchmark's `run(bench)` gets: a folder that keeps data between runs, and the size to use."""

    folder: Path
    scale: float = 1.0
    repeats: int = 3

    def rows(self, full_size: int) -> int:
        return max(1, round(full_size * self.scale))

    def peer(self, name: str, *requirements: str, upgrade: str = "") -> Path:
        """The bin folder of an environment that holds a peer, apart from the product."""
        home = self.folder / "peers" / name
        if not (home / "installed").exists():
            venv.create(home, with_pip=True, clear=True)
            install = (home / "bin/pip", "install", "--quiet")
            subprocess.run([*install, *requirements], check=True)
            if upgrade:
                subprocess.run([*install, "--upgrade", "--no-deps", upgrade], check=True)
            (home / "installed").touch()
        return home / "bin"

    def compare(
        self,
        title: str,
        commands: Mapping[str, Command],
        *,
        cwd: Path | None = None,
        before_each: Callable[[], object] = lambda: None,
    ) -> dict[str, Timing]:
        """Time the commands in turn, `repeats` times over, and print each median against the first's."""
        runs: dict[str, list[Timing]] = {name: [] for name in commands}
        for _ in range(self.repeats):
            for name, command in commands.items():
                before_each()
                runs[name].append(self.time(command, cwd=cwd))
        medians = {
            name: Timing(
                statistics.median(run.seconds for run in timings),
                statistics.median(run.cpu_seconds for run in timings),
                max(run.peak_mb for run in timings),
            )
            for name, timings in runs.items()
        }
        first = next(iter(medians.values()))
        print(f"\n{title}")
        for name, timing in medians.items():
            print(
                f"  {name:<34}{timing.seconds:8.2f} s{timing.cpu_seconds:8.2f} CPU s"
                f"{timing.peak_mb:8.0f} MB{timing.seconds / first.seconds:8.2f}x",
                flush=True,
            )
        return medians

    def time(self, command: Command, *, cwd: Path | None = None) -> Timing:
        log = self.folder / "last-command.log"
        # A child's peak memory starts at its parent's, so a small launcher stands between.
        launcher = (sys.executable, "-S", "-c", _LAUNCHER, log, *command)
        started = time.perf_counter()
        report = subprocess.run(
            launcher, cwd=cwd or self.folder, env=os.environ | NO_TELEMETRY, capture_output=True, text=True
        )
        if report.returncode:
            waited = time.perf_counter() - started
            raise RuntimeError(
                f"{command} failed after {waited:.1f} s:\n{report.stderr}{log.read_text()[-2000:]}"
            )
        return Timing(*map(float, report.stdout.split()))


_LAUNCHER = """
import os, subprocess, sys, time
with open(sys.argv[1], "w") as log:
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=log, stderr=log).pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""
