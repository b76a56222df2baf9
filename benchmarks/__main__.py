"""`python -m benchmarks [NAME...]` runs the benchmarks: each `bench_<name>.py` has a `run(bench)`."""

import argparse
from importlib import import_module
from pathlib import Path

from .harness import Bench

names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time sqlgen beside its peers.")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(names)}; all by default")
parser.add_argument("--scale", type=float, default=1.0, help="share of the full data size")
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="keeps data and peers")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(names):
    parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")

arguments.folder.mkdir(parents=True, exist_ok=True)
bench = Bench(arguments.folder.resolve(), arguments.scale, arguments.repeats)
for name in arguments.names or names:
    import_module(f".bench_{name}", __package__).run(bench)
