"""Tab completes, in a real shell on a terminal."""

import os
import pty
import re
import select
import subprocess

import pytest

from support.installed import require
from support.program import TIMEOUT_S, clean_environment

TYPED_AND_COMPLETED = {
    "selvage aud": "selvage audit",
    "selvage --v": "selvage --version",
    "selvage help wit": "selvage help witness",
    "selvage signer create-t": "selvage signer create-token",
    "selvage signer --keys": "selvage signer --keystore",
    "selvage signer init --keystore a --p": "selvage signer init --keystore a --passphrase-file",
    "selvage audit --trust tr": "selvage audit --trust trust.yaml",
    "selvage audit --trust=tr": "selvage audit --trust=trust.yaml",
    "selvage audit --json my": r"selvage audit --json my\ blocks",
    "selvage audit --threads tr": "selvage audit --threads tr",
    "selvage sandbox --dir n": "selvage sandbox --dir net/",
    "selvage submit -- --se": "selvage submit -- --se",
    "selvage nonsense --j": "selvage nonsense --j",
}

# Each loads the completion, and makes Ctrl-T print the line and clear it.
SET_UP = {
    "bash --norc -i": r"""source "$SHARE/bash-completion/completions/selvage"
bind -x '"\C-t": printf "<%s|%s>\n" line "$READLINE_LINE"; READLINE_LINE='
""",
    "zsh -f -i": r"""fpath=("$SHARE/zsh/site-functions" $fpath); autoload compinit; compinit -uD
show() { printf '<%s|%s>\n' line "$BUFFER"; BUFFER=; }; zle -N show; bindkey '^T' show
""",
}


@pytest.fixture
def folder(tmp_path):
    for name in ("trust.yaml", "my blocks", "notes"):
        (tmp_path / name).touch()
    (tmp_path / "net").mkdir()
    return tmp_path


def read_until(terminal, pattern):
    seen = ""
    while not (match := re.search(pattern, seen)):
        assert select.select([terminal], [], [], TIMEOUT_S)[0], seen
        seen += os.read(terminal, 4096).decode()
    return match


@pytest.mark.parametrize("shell", SET_UP)
def test_tab_completes(installed, folder, shell):
    require(shell.split()[0])
    settings = {"SHARE": installed.prefix / "share", "HOME": folder, "TERM": "xterm"}
    terminal, its_end = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", *shell.split()],
        env=clean_environment(installed.path | settings),
        cwd=folder,
        **dict.fromkeys(("stdin", "stdout", "stderr"), its_end),
    )
    try:
        os.write(terminal, f"{SET_UP[shell]}PS1=ready$((6*7))\n".encode())
        read_until(terminal, "ready42")
        for typed, completed in TYPED_AND_COMPLETED.items():
            os.write(terminal, f"{typed}\t\x14".encode())
            assert read_until(terminal, r"<line\|(.*?) ?>")[1] == completed
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(its_end)


def test_fish_completes(installed, folder):
    script = installed.prefix / "share/fish/vendor_completions.d/selvage.fish"
    fish = require("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]", script)
    for typed, offered in {
        "selvage signer create-t": "create-token",
        "selvage audit --thr": "--threads",
        "selvage audit --trust tr": "trust.yaml",
        "selvage audit --trust=tr": "--trust=trust.yaml",
        "selvage audit --threads tr": "",
    }.items():
        result = fish.ok(typed, env=installed.path | {"HOME": folder}, cwd=folder)
        assert (result.stdout.partition("\t")[0].strip(), result.stderr) == (offered, "")


def test_each_first_word_is_offered_once(selvage):
    offered = re.findall(r"^\S+", selvage.ok("complete", "--", "").stdout, re.MULTILINE)
    listed = re.findall(r"^  ([a-z-]+)[a-z -]* [A-Z]", selvage.ok("--help").stdout, re.MULTILINE)
    assert "witness" in offered
    assert offered == list(dict.fromkeys(listed))
