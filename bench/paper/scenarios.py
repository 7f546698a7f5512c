"""Carries out one trial, and checks what it measured against the ledger."""

import base64
import hashlib
import json
import statistics
import time
from datetime import datetime, timezone

from bench.paper import primitives, stress
from bench.paper.generator import SEAL_MODES, Outcome, call_of, chaincode_of, generate
from bench.paper.ledger import growth
from bench.paper.plan import MATCHING, Plan, Trial
from bench.paper.results import IDLE_ARMS, IDLE_GUARDED, PHASES, ROLLUP, Results, Run, Sample
from bench.paper.sizes import matching_payload_bytes
from bench.paper.testbed import Testbed
from bench.paper.usage import Meter
from bench.signer.servers import BenchError
from support.block_files import Block

# The signer's defaults. A run is too short for either, and is charged its share of one roll-up.
ROLLUP_INTERVAL_S, ROLLUP_SEALS = 60, 1000


def samples_of(order: int, outcome: Outcome) -> list[Sample]:
    return [
        Sample(
            order,
            float(row["rate"]),
            float(row["scheduled_ms"]),
            row["outcome"],
            **{f"{phase}_ms": float(ms) for phase in PHASES if (ms := row[f"{phase}_ms"])},
        )
        for row in outcome.rows
    ]


def note_outcome(run: Run, outcome: Outcome) -> None:
    report = outcome.report
    if not report["valid"]:
        raise BenchError(f"nothing was committed: {report['failures'][0]['message']}")
    run.scheduled, run.valid = report["scheduled"], report["valid"]
    run.achieved_rate = report["achieved_rate"]
    run.failures = {failure["cause"]: failure["count"] for failure in report["failures"]}
    run.p50_ms, run.p95_ms = (
        {phase: report["latency_ms"][phase][which] for phase in PHASES} for which in ("p50", "p95")
    )
    steady_seals = min(ROLLUP_SEALS, ROLLUP_INTERVAL_S * report["asked_rate"])
    rollup_s = (run.rollup_cpu_s or 0) * min(1, report["valid"] / steady_seals)
    run.cpu_ms_per_tx = 1000 * (sum(run.cpu_s.values()) + rollup_s) / report["valid"]
    run.generator_cpu_share = report["cpu_s"] / sum(run.cpu_s.values())


def note_growth(run: Run, outcome: Outcome, blocks: list[Block]) -> int:
    """Gives how many the blocks hold: one that the generator gave up on may have committed."""
    counted = growth(blocks, {row["tx_id"] for row in outcome.valid})
    if counted.valid != run.valid:
        raise BenchError(f"the generator counted {run.valid} valid, the blocks {counted.valid}")
    landed = growth(blocks, {row["tx_id"] for row in outcome.rows})
    run.ledger_bytes_per_tx = landed.all_bytes / landed.valid
    run.active_block_bytes = statistics.mean(landed.active_sizes)
    run.active_blocks = len(landed.active_sizes)
    return landed.valid


class Runner:
    def __init__(self, bed: Testbed, plan: Plan, results: Results) -> None:
        self._bed, self._plan, self._results = bed, plan, results
        self._setting = results.setting
        self._verified: int = bed.audit()["verified"]

    def _schedule(self, trial: Trial) -> tuple[list[float], int]:
        plan = self._plan
        if trial.scenario == "stress":
            rising = [share * self._setting.saturation_rate for share in plan.stress_steps]
            return rising + [plan.load_rates[0]] * plan.recovery_steps, plan.stress_step_s
        seconds = {
            "load": plan.load_s,
            "payload": plan.payload_s,
            "resources": plan.resources_s,
            "blocks": plan.block_s,
        }
        return [trial.rate], seconds[trial.scenario]

    def _payload_bytes(self, trial: Trial) -> int:
        if trial.payload_bytes != MATCHING:
            return trial.payload_bytes
        if not self._setting.matching_payload_bytes:
            self._setting.matching_payload_bytes = matching_payload_bytes(self._results.runs)
        return self._setting.matching_payload_bytes

    def _stop_meter(self, run: Run, meter: Meter, start_s: float) -> None:
        spent = meter.read()
        run.span_s = time.monotonic() - start_s
        run.cpu_s, run.memory_mb, run.disk_bytes = spent.cpu_s, spent.memory_mb, spent.disk_bytes
        self._bed.check_alive()

    def _audit(self, run: Run, landed: int) -> None:
        verified = self._bed.audit()["verified"]
        run.audit_verified, self._verified = verified - self._verified, verified
        if run.audit_verified != landed:
            raise BenchError(f"the audit proved {run.audit_verified} of {landed} new seals")

    def _read_back(self, arm: str, outcome: Outcome) -> int:
        def is_whole(row: dict[str, str]) -> bool:
            asset = json.loads(
                self._bed.selvage("query", chaincode_of(arm), "ReadAsset", row["key"])
            )
            return (
                hashlib.sha256(base64.b64decode(asset["data"])).hexdigest() == row["payload_sha256"]
            )

        return sum(map(is_whole, outcome.valid))

    def _send(self, trial: Trial, run: Run) -> list[Sample]:
        bed, (rates, step_s) = self._bed, self._schedule(trial)
        run.asked_rate, run.payload_kind = max(rates), trial.payload_kind
        run.payload_bytes = self._payload_bytes(trial)
        options = [f"--payload-bytes={run.payload_bytes}", f"--payload-kind={run.payload_kind}"]
        options += [
            f"--seed={self._setting.seed + trial.repeat}",
            f"--key-prefix=k{time.time_ns():x}",
        ]
        call = call_of(trial.arm, self._setting.sign_delay_us)

        meter, start_s = Meter(bed.kinds), time.monotonic()
        outcome = generate(bed, call, rates, step_s, *options)
        blocks = bed.settle()
        self._stop_meter(run, meter, start_s)
        if trial.arm == ROLLUP:
            meter = Meter(bed.kinds)
            bed.selvage("signer", "drain")
            blocks += bed.settle()
            run.rollup_cpu_s = sum(meter.read().cpu_s.values())

        note_outcome(run, outcome)
        landed = note_growth(run, outcome, blocks)
        if trial.arm in SEAL_MODES:
            self._audit(run, landed)
        if trial.scenario == "payload":
            run.read_back = self._read_back(trial.arm, outcome)
        samples = samples_of(run.order, outcome)
        if trial.scenario == "stress":
            shape = (1000 * step_s, len(self._plan.stress_steps))
            run.peak_rate = stress.peak_rate(samples, *shape)
            run.recovery_s = stress.recovery_s(samples, *shape)
        return samples if trial.scenario in ("load", "stress") else []

    def carry_out(self, trial: Trial, order: int) -> Run:
        """Adds it to the results."""
        self._bed.set_guards(running=trial.arm in (*SEAL_MODES, IDLE_GUARDED))
        started = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        run = Run(
            trial.scenario,
            trial.arm,
            trial.repeat,
            order,
            started,
            self._setting.fabric_version,
            self._setting.state_db,
        )
        if trial.scenario == "primitives":
            calls = self._plan.primitive_calls
            run.in_process_us = primitives.in_process_us(self._bed, trial.arm, calls)
            run.service_us = primitives.service_us(self._bed.signer, trial.arm, calls)
        elif trial.arm in IDLE_ARMS:
            meter, start_s = Meter(self._bed.kinds), time.monotonic()
            time.sleep(self._plan.resources_s)
            self._stop_meter(run, meter, start_s)
        else:
            self._results.samples += self._send(trial, run)
        self._results.runs.append(run)
        return run
