"""What `selvage load` refuses before it sends anything."""

import pytest

from support.msp import credential, write_msp
from support.ports import free_port
from support.program import Program


@pytest.fixture
def client(selvage, tmp_path):
    env = {
        "CORE_PEER_ADDRESS": f"127.0.0.1:{free_port()}",
        "CORE_PEER_LOCALMSPID": "Org1MSP",
        "CORE_PEER_MSPCONFIGPATH": write_msp(tmp_path / "msp", credential()),
        "CHANNEL_NAME": "mychannel",
        "SELVAGE_TOKEN": "token",
    }
    return Program(*selvage.prefix, env=env)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("--rate 0 c f {key}", 2, "'0' is not a rate from 0.001 to 1000000"),
        ("--rate nan c f {key}", 2, "'nan' is not a rate"),
        ("--rate 5,,7 c f {key}", 2, "',7' is not a rate"),
        ("--rate 5/s c f {key}", 2, "'5/s' is not a rate"),
        ("--rate 1000000 --duration 11s c f {key}", 2, "a load may have 10000000 transactions"),
        (f"--rate {','.join('1' * 257)} c f {{key}}", 2, "there may be 256 steps"),
        ("--rate 5 --duration 8d c f {key}", 2, "--duration must be from 1ms to 7d"),
        ("--rate 5 c f same", 2, "no argument has {key}"),
        ("--rate 5 --payload-bytes 9 c f {key}", 2, "--payload-bytes needs {payload}"),
        ("--rate 5 --payload-kind hex c f {key} {payload}", 2, "must be text, binary or unicode"),
        ("--rate 5 c f {key} {signature}", 2, "{signature} and {public_key} need --sign KEY"),
        ("--rate 5 --sign k c f {key}", 2, "--sign needs {signature}"),
        ("--rate 5 --sign k --seal k c f {key} {signature}", 2, "give --seal or --sign, not both"),
        ("--rate 5 --seal k --sign-delay 135 c f {key}", 2, "'135' is not a duration"),
        ("--rate 5 --seal k --sign-delay 100001us c f {key}", 2, "must be at most 100ms"),
        ("--rate 5 --duration 5000us c f {key}", 2, "'5000us' is not a duration"),
        ("--rate 5 --mode rollup c f {key}", 2, "--mode needs --seal KEY"),
        ("--rate 5 --samples - c f {key}", 2, "--samples needs a file of its own"),
        ("--rate 5 --payload-bytes 30000000 c f {key} {payload} {payload}", 3, "limit of 48 MiB"),
        ("--rate 5 --keys 1 c f same", 3, "cannot learn the height of mychannel"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_refuses(client, words, code, message):
    result = client("load", *words.split())
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr
