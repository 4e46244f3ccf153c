"""`python -m benchmarks NAME...` prints the named benchmarks' ratios as a Markdown table."""

import argparse
import importlib

from .table import HEADER, NAMES, row

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="+", choices=NAMES)
chosen = parser.parse_args().names

print(*HEADER, sep="\n")
for name in chosen:
    for ratio in importlib.import_module(f"benchmarks.{name}").measure():
        print(row(ratio), flush=True)
