"""docs/security.md under a rule on everything, on real Fabric.

The forger has every ECDSA key and one enrolled client key. Fabric takes each forgery as valid.
"""

import csv
import uuid
from types import SimpleNamespace

import pytest

from support.consortium import findings
from support.endorsed_site import MODES, EndorsedSite
from support.forged_results import FORGERIES, UNPROVEN
from support.result_forger import ResultForger
from support.service import Services
from support.user import VALID

pytestmark = pytest.mark.fabric


@pytest.fixture(scope="module")
def scene(selvage, on_fabric, site_on_fabric, tmp_path_factory):
    """Every forgery in both modes, and one audit of them all."""
    with Services() as serve:
        folder = tmp_path_factory.mktemp("forged")
        site = EndorsedSite(selvage, serve, on_fabric, folder, second=site_on_fabric.second)
        forger, tx_ids = ResultForger(serve, site), {}
        for mode in MODES:
            site.start(mode)
            for forge in FORGERIES:
                proposal, answers = forge(forger, uuid.uuid4().hex)
                assert forger.commit(proposal, answers) == VALID, forge.__name__
                tx_ids[forge, mode] = proposal.tx_id.decode()
        site.audit()
        for _ in range(2):  # blocks, for the deadline to pass
            site.consortium.run.ok("submit", "selvage-registry", "head")
        site.consortium.change_trust(rollup_deadline_blocks=1)
        listed = site.consortium.dir / "list.csv"
        report = site.audit("--list", listed)
        with listed.open(newline="") as rows:
            classes = {row["tx_id"]: row["class"] for row in csv.DictReader(rows)}
        return SimpleNamespace(tx_ids=tx_ids, findings=findings(report), classes=classes)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("forge", FORGERIES, ids=lambda forge: forge.__name__)
def test_the_audit_names_each_forgery(scene, forge, mode):
    tx_id, expected = scene.tx_ids[forge, mode], FORGERIES[forge]
    kinds = [kind for _, kind, named in scene.findings if named == tx_id]
    if expected:
        assert kinds == [expected[mode] if expected is UNPROVEN else expected]
    else:
        assert kinds == []
    assert (scene.classes[tx_id] == "verified") == (expected is None)


def test_it_names_nothing_else(scene):
    assert {tx_id for _, _, tx_id in scene.findings} <= set(scene.tx_ids.values())
