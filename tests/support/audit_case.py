"""A made-up ledger beside a trust file that stays as commands leave it."""

import csv
import html
import io
import json
import re

from support.block_files import write_mended
from support.made_up_ledger import MadeUpLedger
from support.wire import one


def tx_id_of(envelope):
    return one(envelope, 1, 1, 1, 5).decode()


def places(findings):
    return [(each["kind"], each["block"], each["tx_id"]) for each in findings]


class AuditCase(MadeUpLedger):
    def __init__(self, selvage, folder):
        super().__init__(folder)
        self.selvage, self.path = selvage, folder / "trust.yaml"

    def run(self, *options):
        if not self.path.exists():
            self.save()
        blocks = write_mended(self.blocks, self.folder / "blockfile_000000")
        return self.selvage("audit", "--trust", self.path, *options, blocks)

    def audit(self, *options):
        result = self.run("--json", *options)
        assert result.json()["ok"] == (result.returncode == 0)
        return result.json()

    def acknowledge(self, *options, report=None, reason="dealt with"):
        """Of the findings that there are now, unless `report` is given."""
        command = ("trust", "acknowledge", self.path, "--report", "-", "--reason", reason)
        return self.selvage(*command, *options, stdin=json.dumps(report or self.audit()))

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.run("--list", "-").stdout)))

    def page(self):
        return self.run("--html", "-").stdout

    def verdict(self):
        """The line, once the text, the JSON and the page agree on it and on the caveats."""
        report, text, page = self.audit(), self.run().stdout, html.unescape(self.page())
        assert text.splitlines()[-1] == f"result        {report['verdict']}"
        assert re.search(r"<h2>(.*?)</h2>", page)[1] == report["verdict"]
        for caveat in report["caveats"]:
            assert caveat["message"] in text
            assert caveat["message"] in page
        return report["verdict"]

    def caveat(self, kind):
        return {each["kind"]: each["message"] for each in self.audit()["caveats"]}.get(kind)
