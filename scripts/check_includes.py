"""Checks that every #include under ROOT/src and ROOT/include points down the layers."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

PUBLIC = "selvage"  # include/selvage, which must stand without src

# From the bottom up. Modules that share a layer do not include each other.
LAYERS = [
    [PUBLIC],
    ["base"],
    ["crypto"],
    ["fabric"],
    ["evidence"],
    ["net"],
    ["client"],
    ["service"],
    ["audit", "enrol"],
    [
        "api",
        "services/endorser",
        "services/gate",
        "services/guard",
        "services/proxy",
        "services/registry",
        "services/signer",
    ],
    ["tools/demo", "tools/inspect", "tools/load", "tools/sandbox"],
    ["tools/update"],
    ["report"],
    ["cli"],
]
LAYER_OF = {module: height for height, layer in enumerate(LAYERS) for module in layer}
GROUPS = {"services", "tools"}  # each folder in these is a module
INCLUDE = re.compile(r"\s*#\s*include\s*(\S+)")
HEADER = re.compile(r'(["<])([^">]+)[">]')


def module_of(parts: Sequence[str]) -> str:
    return "/".join(parts[:2]) if parts[0] in GROUPS else parts[0]


def objection(module: str, operand: str) -> str | None:
    if not (match := HEADER.match(operand)):
        return f"name a header, not {operand}"
    is_ours, header = match[1] == '"', match[2]
    parts = header.split("/")
    target = module_of(parts)
    if {"", ".", ".."} & set(parts) or (is_ours and target not in LAYER_OF):
        return f"name {header} by its path from src/"
    if target != module and LAYER_OF.get(target, -1) >= LAYER_OF[module]:
        return f"{module} must not include {header}: {target} is not below it"
    return None


def problems_in(path: Path, name: Path) -> Iterator[str]:
    module = module_of(name.parts[1:])
    if module not in LAYER_OF:
        yield f"{name}: {module} has no layer; give it one in {Path(__file__).name}"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if (match := INCLUDE.match(line)) and (text := objection(module, match[1])):
            yield f"{name}:{number}: {text}"


def problems(root: Path) -> Iterator[str]:
    sources = sorted([*root.glob("src/**/*.[ch]"), *root.glob("include/**/*.h")])
    if not sources:
        yield f"no sources under {root}"
    for path in sources:
        yield from problems_in(path, path.relative_to(root))


def main() -> int:
    if len(sys.argv) != 2:
        print(f"usage: {sys.argv[0]} ROOT", file=sys.stderr)
        return 2
    found = list(problems(Path(sys.argv[1])))
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
