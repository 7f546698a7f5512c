"""C programs on the public headers, against the library of the build under test."""

import atexit
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

from support.paths import ROOT, SELVAGE_BIN
from support.program import Program


def compile_against_library(source, program):
    """With that build's compiler and sanitizers, so that a leak in the library fails the test."""
    build = SELVAGE_BIN.parent
    settings = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))
    sanitizers = settings["SELVAGE_SANITIZE"]
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-g1", f"-I{ROOT}/include"]
    flags += [f"-fsanitize={sanitizers}"] if sanitizers else []
    library = (f"-L{build}", "-lselvage", f"-Wl,-rpath,{build}")
    Program(settings["CMAKE_C_COMPILER"]).ok(*flags, source, *library, "-o", program)
    return Program(program)


@cache
def api_driver():
    """api_driver.c, which says how to call it."""
    folder = Path(tempfile.mkdtemp(prefix="selvage-api-"))
    atexit.register(shutil.rmtree, folder)
    return compile_against_library(ROOT / "tests/support/api_driver.c", folder / "api_driver")
