"""Someone who types a page's commands, and compares what happens with what the page says.

A command must exit with 0, unless its comment says `# exits with N`. A `text` block right after a
`sh` block is what its last command prints, with `…` for whatever is left out.
"""

import collections
import os
import re
import shlex

from manual.not_run import excuse_for
from manual.shell import commands_in
from support.ports import free_port

ADDRESS = re.compile(r"\b(?:127\.0\.0\.1|signer\.example\.com):(\d{4})\b")


def runnable(page):
    return [block for block in page.shell_blocks if not excuse_for(page, block)]


def is_shown_by(shown, printed):
    pattern = ".*".join(map(re.escape, " ".join(shown.split()).split("…")))
    return re.fullmatch(
        pattern.replace(r"\ .*", ".*").replace(r".*\ ", ".*"), " ".join(printed.split())
    )


class Reader:
    """Changes nothing in a block but its addresses, and what `stand_ins` names."""

    def __init__(self, page, shell, folder):
        self.page = page
        self.shell = shell
        self.folder = folder
        self.stand_ins = {}
        self._ports = collections.defaultdict(free_port)
        self._ahead = [b for b in page.blocks if b.file_name or b in runnable(page)]

    def here(self, text):
        """Each address of the manual becomes one that is free on loopback."""
        for written, used in self.stand_ins.items():
            text = text.replace(written, used)
        return ADDRESS.sub(lambda found: f"127.0.0.1:{self._ports[found[1]]}", text)

    def do(self, script):
        """Runs the page's commands, or those for a step in words. Gives the last result."""
        for command in commands_in(self.here(script)):
            result = self.shell(command)
            said = re.search(r"# exits with (\d)", command)
            wanted = int(said[1]) if said else 0
            assert result.returncode == wanted, f"{command}{result.stdout}{result.stderr}"
        return result

    def read_to(self, heading):
        """Goes on to the last block under that heading, and gives its result."""
        last = [block for block in self._ahead if block.heading == heading][-1]
        while last in self._ahead:
            result = self.read_one()
        return result

    def read_on(self):
        while self._ahead:
            self.read_one()

    def read_one(self):
        block = self._ahead.pop(0)
        if block.file_name:
            (self.folder / block.file_name).write_text(self.here(block.text))
            return None
        result = self.do(block.text)
        if block.output:
            printed = result.stdout + result.stderr
            assert is_shown_by(block.output, printed), f"line {block.line} prints:\n{printed}"
        return result

    def use(self, program, env=None):
        """Puts a program that is installed elsewhere on PATH."""
        path = f"{shlex.quote(os.path.dirname(program))}:$PATH"
        settings = (f"{name}={shlex.quote(str(value))}" for name, value in (env or {}).items())
        self.do(f"export PATH={path} {' '.join(settings)}")
