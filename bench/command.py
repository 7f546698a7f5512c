"""What the benchmarks' command lines share."""

import argparse
import sys
from collections.abc import Callable, Iterable

from bench.signer.servers import BenchError


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10_000_000:
        raise argparse.ArgumentTypeError("write a whole number from 1 to 10000000")
    return int(text)


def print_report(
    parser: argparse.ArgumentParser, report: Callable[[argparse.Namespace], Iterable[str]]
) -> int:
    """Prints each line as soon as it is measured, and gives the exit code."""
    try:
        for line in report(parser.parse_args()):
            print(line, flush=True)
    except BenchError as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return 3
    return 0
