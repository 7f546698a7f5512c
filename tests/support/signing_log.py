"""The lines of a signing log."""

import hashlib


def entries(log):
    return [dict(f.split("=") for f in line.split()[1:]) for line in log.read_text().splitlines()]


def rechain(lines):
    """The chain as the docs define it, with none of Selvage's code."""
    head, chained = "0" * 96, []
    for line in lines:
        hashed = line.partition(" chain=")[0]
        head = hashlib.sha384((head + hashed).encode()).hexdigest()
        chained.append(f"{hashed} chain={head}\n")
    return chained


def head_of(line):
    return f"{line.split()[1][2:]}:{line.split('=')[-1].strip()}"
