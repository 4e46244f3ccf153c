"""`python -m benchmarks NAME...` prints the named benchmarks' ratios as a Markdown table."""

import argparse
import importlib
import pkgutil
from pathlib import Path

names = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name not in ("__main__", "sizes", "timing")
]
parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="+", choices=names)
chosen = parser.parse_args().names

print("| job | peer | ours (s) | peer (s) | ratio | target |\n|---|---|---|---|---|---|")
for name in chosen:
    for ratio in importlib.import_module(f"benchmarks.{name}").measure():
        missed = "" if ratio.speedup >= ratio.target else " (missed)"
        print(
            f"| {ratio.job} | {ratio.peer} | {ratio.ours:.3g} | {ratio.theirs:.3g} "
            f"| {ratio.speedup:,.2f}x | {ratio.target:.3g}x{missed} |",
            flush=True,
        )
