"""Which alerts fire on made-up series, by promtool. test_compose.py ties them to the real ones."""

import re

import pytest
import yaml

from support.manifests import ALERTS, alert_rules, validator

DAY = 86400
REQUESTS = 'signer_requests_total{route="/v1/seal/{}",outcome="%s"}'
REFUSALS = 'guard_refusals_total{code="%s",msp_id="Org1MSP",subject="CN=shop"}'
UNSEALED = 'proxy_refusals_total{code="%s"}'
WITHHELD = 'endorser_refusals_total{code="%s"}'
GATED = 'gate_refusals_total{code="%s"}'
EXPIRY = "signer_certificate_expiry_timestamp_seconds"
FINDINGS = 'audit_findings_by_kind{kind="missing_seal"}'
PENDING, VERIFIED = (f'audit_transactions{{class="{name}"}}' for name in ("pending", "verified"))

# A sample a minute, judged at minute 90. `AxN` is A and N more of it, and `_xN` is N of none.
STEADY, ZERO, RISING = "3x90", "0x90", "0+1x90"
BORN, STEPPED = "_x88 1x2", "4x87 5x2"
STARTED = {"up": "_x88 1x2"}  # Prometheus has only just met the target


def on_callers(alert, series, other):
    return [
        (alert, True, {series: BORN}),
        (alert, True, {series: STEPPED}),
        (alert, False, {series: STEADY}),
        (alert, False, {series: BORN} | STARTED),
        (alert, False, {other: RISING}),
    ]


def on_counter(alert, series):
    return [(alert, True, {series: RISING}), (alert, False, {series: STEADY})]


CASES = [
    ("Down", True, {"up": "1x85 0x4"}),
    ("Down", False, {"up": "1x89 0"}),
    ("Gone", True, {"up": "1x60 stale"}),
    ("Gone", False, {"up": "1x60 stale", 'up{instance="new"}': "_x62 1x28"}),
    ("TrustFileRefused", True, {"gate_trust_reload_failed": "0x80 1x9"}),
    ("TrustFileRefused", False, {"gate_trust_reload_failed": "0x89 1"}),
    *on_callers("SignerFailing", REQUESTS % "keystore_unavailable", REQUESTS % "ok"),
    *on_callers("SignerKeyUnusable", REQUESTS % "enrolment_expired", REQUESTS % "invalid_token"),
    ("SignerNotReady", True, {"signer_ready": "1x80 0x9"}),
    ("SignerNotReady", False, {"signer_ready": "1x89 0"}),
    *on_counter("SignerOverloaded", 'signer_turned_away_total{reason="overloaded"}'),
    ("SignerOverloaded", False, {'signer_turned_away_total{reason="too_slow"}': RISING}),
    ("SignerCertificateExpiring", True, {EXPIRY: f"{13 * DAY}x90"}),
    ("SignerCertificateExpiring", False, {EXPIRY: f"{15 * DAY}x90"}),
    ("SignerCertificateExpiring", False, {EXPIRY: ZERO}),
    ("RollupsStuck", True, {"signer_rollup_backlog_age_seconds": "0x78 0+60x11"}),
    ("RollupsStuck", False, {"signer_rollup_backlog_age_seconds": "59x90"}),
    *on_counter("RollupsFallingBack", 'signer_rollup_fallbacks_total{reason="backlog_full"}'),
    *on_counter("SealsAbandoned", "signer_rollup_abandoned_seals_total"),
    ("GuardViewStale", True, {"guard_view_age_seconds": "0x87 30+60x2"}),
    ("GuardViewStale", True, {"guard_view_age_seconds": "-1+0x90"}),
    ("SignerViewStale", True, {"signer_view_age_seconds": "0x80 60+60x9"}),
    ("SignerViewStale", False, {"signer_view_age_seconds": "0x87 60+60x2"}),
    ("GuardBypassed", True, {"guard_bypassed": "0x80 1x9"}),
    ("GuardBypassed", False, {"guard_bypassed": "0x87 1x2"}),
    ("GuardViewStale", False, {"guard_view_age_seconds": "1x89 -1"}),
    *on_callers("GuardCannotRelay", REFUSALS % "overloaded", REFUSALS % "duplicate_transaction"),
    *on_callers("GuardBadSeal", REFUSALS % "bad_signature", REFUSALS % "stale_view"),
    *on_callers("GuardCallerNotSealing", REFUSALS % "missing_seal", REFUSALS % "stale_view"),
    *(
        ("GuardChaincodeUnreachable", fires, {"guard_connect_failures_total": n, "guard_peers": m})
        for fires, n, m in ((True, RISING, ZERO), (False, STEPPED, "2x90"), (False, STEADY, ZERO))
    ),
    ("GuardStoppedEnforcing", True, {"guard_enforcing": "1x80 0x9"}),
    ("GuardStoppedEnforcing", False, {"guard_enforcing": ZERO}),
    ("GuardStoppedEnforcing", False, {"guard_enforcing": "0x80 1x9"}),
    ("ProxyNotReady", True, {"proxy_ready": "1x80 0x9"}),
    ("ProxyNotReady", False, {"proxy_ready": "1x89 0"}),
    *on_callers("ProxyCannotSeal", UNSEALED % "no_key", UNSEALED % "already_sealed"),
    ("EndorserNotReady", True, {"endorser_ready": "1x80 0x9"}),
    ("EndorserNotReady", False, {"endorser_ready": "1x89 0"}),
    *on_callers("EndorserCannotSeal", WITHHELD % "expired_key", WITHHELD % "unknown_channel"),
    ("GateNotReady", True, {"gate_ready": "1x80 0x9"}),
    ("GateNotReady", False, {"gate_ready": "1x89 0"}),
    *on_callers("GateRefusing", GATED % "missing_seal", GATED % "stopping"),
    ("GateStoppedEnforcing", True, {"gate_enforcing": "1x80 0x9"}),
    ("GateStoppedEnforcing", False, {"gate_enforcing": ZERO}),
    ("GateSignaturesOverdue", True, {"gate_overdue_signatures": "0x70 3x19"}),
    ("GateSignaturesOverdue", False, {"gate_overdue_signatures": "0x87 3x2"}),
    ("AuditFinding", True, {FINDINGS: BORN}),
    ("AuditFinding", True, {FINDINGS: STEPPED}),
    ("AuditFinding", True, {FINDINGS: "3x20 _x65 4x4"}),
    ("AuditFinding", False, {FINDINGS: "3x20 _x65 1 3x3"}),
    ("AuditFinding", False, {FINDINGS: STEADY}),
    ("AuditPartial", True, {"audit_partial": "0x89 1"}),
    ("AuditPartial", False, {"audit_partial": ZERO}),
    ("AuditNotFollowing", True, {"audit_following": "1x70 0x19"}),
    ("AuditNotFollowing", False, {"audit_following": "1x85 0x4"}),
    ("AuditSealsPending", True, {PENDING: STEADY, VERIFIED: STEADY}),
    ("AuditSealsPending", False, {PENDING: STEADY, VERIFIED: RISING}),
    ("AuditSealsPending", False, {PENDING: "0x85 3x4", VERIFIED: STEADY}),
    *on_counter("CheckpointFailing", "audit_checkpoint_failures_total"),
]


def test_every_alert_has_a_case_that_fires_and_one_that_does_not():
    covered = {(f"Selvage{alert}", fires) for alert, fires, _ in CASES}
    assert covered == {(alert, fires) for alert in alert_rules() for fires in (True, False)}


def test_promtool_accepts_the_rules():
    checked = validator("promtool").ok("check", "rules", "--lint-fatal", ALERTS)
    assert f"{len(alert_rules())} rules found" in checked.stdout


def as_scraped(series):
    name, labels = re.fullmatch(r"(\w+)(?:\{(.*)\})?", series).groups("")
    target = 'job="selvage-x"' if "instance=" in labels else 'job="selvage-x",instance="old"'
    return f"{name if name == 'up' else 'selvage_' + name}{{{target},{labels}}}"


@pytest.mark.slow
@pytest.mark.parametrize(("alert", "fires", "series"), CASES)
def test_this_alert_alone_fires_or_none(alert, fires, series, tmp_path):
    firing = {"labels": f'{{alertname="Selvage{alert}"}}', "value": 1}
    case = {
        "interval": "1m",
        "input_series": [
            {"series": as_scraped(name), "values": values}
            for name, values in ({"up": "1x90"} | series).items()
        ],
        "promql_expr_test": [
            {
                "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                "eval_time": "90m",
                "exp_samples": [firing] if fires else [],
            }
        ],
    }
    file = tmp_path / "test.yaml"
    file.write_text(yaml.safe_dump({"rule_files": [str(ALERTS)], "tests": [case]}))
    assert "SUCCESS" in validator("promtool").ok("test", "rules", file).stdout
