"""`selvage inspect` on a live peer, and on what the official SDK exports."""

import base64

from support.guard import eventually


def test_a_peer_and_its_files_show_a_transaction_alike(selvage, network, sdk, key, tmp_path):
    def inspect(*words):
        return selvage("inspect", "--json", *words).json()

    peer = ("--profile", network.profile())
    commit = sdk.transact("emit", key, "woven")
    tx = ("--tx", commit["txId"])
    live = eventually(lambda: inspect(*tx, *peer).get("transactions"))
    assert eventually(lambda: inspect(*tx, network.ledger).get("transactions")) == live
    assert (live[0]["block"], live[0]["validation"]) == (commit["block"], "VALID")
    assert (live[0]["event"]["name"], live[0]["event"]["payload"]["text"]) == (key, "woven")

    assert inspect("--block", commit["block"], *peer)["block"]["transactions"] == live
    some = ("--from", 1, "--to", commit["block"])
    assert inspect(*some, *peer)["blocks"] == inspect(*some, network.ledger)["blocks"]
    for absent in (("--tx", "0" * 64), ("--block", 10**9)):
        assert inspect(*absent, *peer)["error"]["message"].startswith("cannot find")

    for name, kind in (("proposal", "proposal"), ("transaction", "envelope")):
        (tmp_path / name).write_bytes(base64.b64decode(commit[name]))
        assert inspect(tmp_path / name)[kind]["args"] == live[0]["args"]
