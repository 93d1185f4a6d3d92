"""How fast everything runs, as CPU time on one thread. Prints the tables of docs/performance.md.

Run as: python benchmarks/speed.py DATA [NAME ...] [--quick]
"""

import argparse
import os
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # read when NumPy loads

import speed_commands
import speed_front_end
import speed_listener
from speed_bench import Bench, markdown

TABLES = {
    "scipy": speed_listener.against_scipy,
    "steps": speed_listener.steps,
    "sources": speed_listener.sources,
    "hour": speed_listener.hour,
    "features": speed_front_end.requests,
    "hair-cells": speed_front_end.hair_cells,
    "resampler": speed_front_end.resampler,
    "commands": speed_commands.commands,
    "trainers": speed_commands.trainers,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of {', '.join(TABLES)}")
    parser.add_argument("--quick", action="store_true", help="one trial, and two minutes in place of an hour")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - TABLES.keys():
        parser.error(f"There is no table {', '.join(unknown)}. Choose from {', '.join(TABLES)}.")
    bench = Bench(arguments.data.resolve(), arguments.quick)
    for number, name in enumerate(arguments.names or TABLES):
        print("\n" * bool(number) + markdown(TABLES[name](bench)), flush=True)
