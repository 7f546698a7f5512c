"""An audit's reports, from a live peer."""

import re

from support.guard import eventually


def test_a_peer_and_its_files_give_the_same_reports(selvage, network, key, tmp_path):
    peer = ("--profile", network.profile())
    commit = selvage.ok("submit", "--json", *peer, "asset", "CreateAsset", key, "a", "b").json()

    def reports(*ledger):
        table, page = tmp_path / "audit.csv", tmp_path / "audit.html"
        options = ("--classical", "--json", "--list", table, "--html", page)
        report = selvage("audit", *options, *ledger).json()
        return report, table.read_text(), re.sub("Made by .*", "", page.read_text())

    def at_one_height():
        live, stored = reports(*peer), reports(network.ledger)
        return live[0]["height"] == stored[0]["height"] > commit["block"] and (live, stored)

    live, stored = eventually(at_one_height)
    assert live == stored
    report, table, page = live
    assert report["signatures"]["orderers"] == report["height"] - 1
    assert commit["tx_id"] in table
    assert report["tip_hash"] in page
