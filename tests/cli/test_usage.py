"""What every command has in common: help, bad usage, exit codes and a stdout that fails."""

import os
import re

import pytest

from support import paths
from support.program import Program


@pytest.fixture(scope="module")
def helps(selvage):
    """The help of each command in the overview, by name."""
    names = re.findall(r"^  ([a-z-]+(?: [a-z-]+)?) +[A-Z]", selvage.ok("--help").stdout, re.M)
    assert {"sign", "key public"} <= set(names)
    return {name: selvage.ok(*name.split(), "--help").stdout for name in names}


def options_in(text):
    return set(re.findall(r"^  (--[a-z0-9-]+)", text, re.M))


def test_every_help_ends_with_an_example_of_its_command(helps):
    for name, text in helps.items():
        assert text.startswith(f"Usage: selvage {name}")
        _, heading, example = text.partition("\nExample:\n")
        assert heading, name
        assert f"selvage {name}" in example


def test_examples_give_the_required_options_and_only_known_ones(helps):
    for name, text in helps.items():
        example = text.partition("\nExample:\n")[2].replace("\\\n", " ")
        arguments = example.partition(f"selvage {name}")[2]
        unquoted = re.sub(r"""'[^']*'|"[^"]*"|\$\([^)]*\)""", "VALUE", arguments)
        words = re.split(r"[\n|;&)]| -- ", unquoted)[0].split()
        used = {word.partition("=")[0] for word in words if word.startswith("--")}
        required = set(re.findall(r" (--[a-z0-9-]+)", text.splitlines()[0]))
        assert required <= used <= options_in(text), name


def test_every_way_to_ask_for_help_gives_the_same(selvage, helps):
    for words in (
        ["help", "key", "public"],
        ["key", "public", "-h"],
        ["key", "public", "x", "--help"],
    ):
        result = selvage.ok(*words)
        assert (result.stdout, result.stderr) == (helps["key public"], "")


def test_a_family_lists_only_its_own_commands(selvage):
    listing = selvage.ok("key", "--help").stdout
    assert "  key generate " in listing
    assert "  verify " not in listing


def test_names_its_version(selvage):
    assert re.fullmatch(r"selvage \d+\.\d+\.\d+\n", selvage.ok("--version").stdout)


def test_every_command_refuses_an_unknown_option(selvage, helps):
    for name in helps:
        result = selvage(*name.split(), "--tokn=s3cret")
        assert (result.returncode, result.stdout) == (2, "")
        assert result.stderr == (
            f"selvage: error: unknown option --tokn\nselvage: hint: see `selvage {name} --help`\n"
        )


def test_every_command_with_json_reports_bad_usage_as_json(selvage, helps):
    names = [name for name, text in helps.items() if "--json" in options_in(text)]
    assert "verify" in names
    for name in names:
        result = selvage(*name.split(), "--json", "--nonsense")
        assert (result.returncode, result.json()["ok"]) == (2, False)
        assert result.json()["error"]["code"] == "usage"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("", "name a command"),
        ("seal", "unknown command 'seal'"),
        ("key", "needs one of its subcommands"),
        ("key burn", "needs one of its subcommands"),
        ("key public", "needs KEYFILE"),
        ("key public a b", "unexpected argument 'b'"),
        ("key public -x a", "unknown option -x"),
        ("key public --pass x a", "unknown option --pass"),
        ("key generate", "needs --out KEYFILE"),
        ("key generate --out", "--out needs a value"),
        ("key generate --out --json", "--out needs a value"),
        ("key generate --out a --out b", "--out is given twice"),
        ("key info --json=yes a", "--json takes no value"),
    ],
)
def test_bad_usage_exits_with_2(selvage, tmp_path, line, complaint):
    result = selvage(*line.split(), cwd=tmp_path)
    assert result.returncode == 2
    assert complaint in result.stderr


def test_two_dashes_end_the_options(selvage, tmp_path):
    made = selvage.ok("key", "generate", "--out=--json", cwd=tmp_path)
    assert selvage.ok("key", "info", "--", "--json", cwd=tmp_path).stdout == made.stdout


def test_a_failure_is_escaped_on_stderr_and_whole_in_json(selvage, tmp_path):
    result = selvage("key", "info", "--json", b"a\x1b[2J\n\xff", cwd=tmp_path)
    message = r"cannot open a\x1b[2J\x0a\xff: No such file or directory"
    assert result.returncode == 3
    assert result.stderr == f"selvage: error: {message}\nselvage: hint: check the path\n"
    assert result.json() == {
        "ok": False,
        "error": {"code": "not_found", "message": message, "hint": "check the path"},
    }


@pytest.fixture
def shell(selvage, tmp_path):
    """Runs a line of sh, in which "$0" is the program, in a folder with `key`."""
    selvage.ok("key", "generate", "--algorithm", "ml-dsa-87", "--out", tmp_path / "key")
    return lambda line: Program("sh", "-c", line, paths.SELVAGE_BIN)(cwd=tmp_path)


# The signature is longer than stdio's buffer, and the others are shorter.
@pytest.mark.parametrize("command", ["--help", "key info --json key", "sign --key key --out - key"])
@pytest.mark.parametrize(
    ("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "Bad file descriptor")]
)
def test_output_that_is_lost_exits_with_3(shell, command, redirection, cause):
    result = shell(f'"$0" {command} {redirection}')
    assert result.returncode == 3
    assert f"cannot write to standard output: {cause}" in result.stderr


def test_a_pipe_with_no_reader_is_an_error_and_not_a_signal(shell):
    result = shell('mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; exec "$0" --version >&4')
    assert result.returncode == 3
    assert "Broken pipe" in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        "root create --out",
        "trust create --out",
        "witness create --out",
        "checkpoint --out",
        "prove --out",
        "root sign --out",
        "enrol --prepare",
        "audit --state",
        "audit --checkpoint-out",
        "signer init --keystore",
        "signer --signing-log",
        "signer --rollup-journal",
    ],
)
def test_a_dash_never_becomes_the_name_of_a_file(selvage, tmp_path, words):
    result = selvage(*words.split(), "-", cwd=tmp_path)
    assert result.returncode == 2
    assert f"{words.split()[-1]} is '-', but this is never written to" in result.stderr


def test_a_channel_that_contradicts_the_genesis_block_is_bad_usage(selvage, tmp_path):
    ledger = paths.RECORDED / "ledger/blockfile_000000"
    selvage.ok("root", "create", "--out", "root.key", cwd=tmp_path)
    create = ("trust", "create", "--genesis", ledger, "--root", "Org1MSP=root.pub", "--out", "t")
    result = selvage(*create, "--channel", "trade", cwd=tmp_path)
    assert result.returncode == 2
    assert f"{ledger} is of channel 'mychannel', not of 'trade'" in result.stderr
    assert not (tmp_path / "t").exists()
    selvage.ok(*create, "--channel", "mychannel", cwd=tmp_path)


def test_a_closed_input_is_not_an_empty_one(shell, tmp_path):
    assert shell('"$0" sign --key key --out sig - <&-').returncode == 3
    assert not (tmp_path / "sig").exists()


def test_a_service_with_stderr_closed_does_not_log_into_its_files(serve, tmp_path):
    script = 'exec "$0" sandbox --dir net --listen 127.0.0.1:0 2>&-'
    service = serve.other("sh", "-c", script, paths.SELVAGE_BIN, cwd=tmp_path)
    service.wait_for("listening on")
    assert os.readlink(f"/proc/{service.process.pid}/fd/2") == "/dev/null"


def test_dev_stdout_appends_where_the_shell_does(shell, tmp_path):
    (tmp_path / "log").write_bytes(b"kept")
    assert shell('"$0" mu --public key --out /dev/stdout key >>log').returncode == 0
    content = (tmp_path / "log").read_bytes()
    assert (content[:4], len(content)) == (b"kept", 4 + 64)
