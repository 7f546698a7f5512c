# Start the name of each scrape job with selvage-, give each channel's auditors a job of their own, and
# scrape at least once a minute.
# A counter whose labels come from callers is born at 1, a step that increase() does not see. The
# rules on those also take a series that is new, unless the target itself is.
groups:
  - name: selvage
    rules:
      - alert: SelvageDown
        expr: up{job=~"selvage-.+"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} does not answer. Read the end of its log, and start it again."

      - alert: SelvageGone
        expr: count by (job) (max_over_time(up{job=~"selvage-.+"}[1d])) unless count by (job) (up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no target any more. Deploy it again, or mend the service discovery."

      - alert: SelvageTrustFileRefused
        expr: |
          (
            selvage_signer_trust_reload_failed or selvage_guard_trust_reload_failed
            or selvage_proxy_trust_reload_failed or selvage_endorser_trust_reload_failed
            or selvage_gate_trust_reload_failed or selvage_audit_trust_reload_failed
          ) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} goes by an old trust file for {{ $labels.channel }}. Its log says why. Mend the file before the next restart."

  - name: selvage-signer
    rules:
      - alert: SelvageSignerFailing
        expr: |
          sum without (route) (
            increase(selvage_signer_requests_total{outcome=~"log_unavailable|keystore_unavailable|internal_error"}[5m]) > 0
            or selvage_signer_requests_total{outcome=~"log_unavailable|keystore_unavailable|internal_error"}
              unless selvage_signer_requests_total offset 5m
              and on (job, instance) up offset 5m == 1
          )
        labels: {severity: critical}
        annotations:
          summary: "The signer fails requests with {{ $labels.outcome }}. Make room on its disk; if there is some, read its log."

      - alert: SelvageSignerNotReady
        expr: selvage_signer_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The signer cannot write its signing log, and signs nothing. Make room on that disk.

      - alert: SelvageSignerKeyUnusable
        expr: |
          sum without (route) (
            increase(selvage_signer_requests_total{outcome=~"enrolment_expired|key_revoked"}[10m]) > 0
            or selvage_signer_requests_total{outcome=~"enrolment_expired|key_revoked"}
              unless selvage_signer_requests_total offset 10m
              and on (job, instance) up offset 10m == 1
          )
        labels: {severity: warning}
        annotations:
          summary: "The signer refuses a key with {{ $labels.outcome }}. Its log names the key: enrol it again, or rotate it."

      - alert: SelvageSignerOverloaded
        expr: increase(selvage_signer_turned_away_total{reason="overloaded"}[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The signer turns clients away. Find the client that holds the connections, or raise --max-connections.

      - alert: SelvageSignerCertificateExpiring
        expr: (selvage_signer_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: The signer's TLS certificate has less than 14 days left. Renew it, and send the signer SIGHUP.

      - alert: SelvageRollupsStuck
        expr: selvage_signer_rollup_backlog_age_seconds > 600 # ten times the default --rollup-interval
        labels: {severity: critical}
        annotations:
          summary: Seals have waited ten minutes for their roll-up. Keep the signer's disk, and mend what its log says of the peer or the registry.

      - alert: SelvageRollupsFallingBack
        expr: increase(selvage_signer_rollup_fallbacks_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Seals go inline because of {{ $labels.reason }}. Check the backlog, the journal's disk and --rollup-trust."

      - alert: SelvageSealsAbandoned
        expr: increase(selvage_signer_rollup_abandoned_seals_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: The signer dropped seals, which stay unproven. Its log says why. Keep its signing log, and tell the auditor.

      - alert: SelvageSignerViewStale
        expr: selvage_signer_view_age_seconds > 300
        labels: {severity: warning}
        annotations:
          summary: "The signer cannot follow its peer on {{ $labels.channel }}, so it misses revocations that it is not told of. Its log says why."

  - name: selvage-guard
    rules:
      - alert: SelvageGuardViewStale
        expr: selvage_guard_view_age_seconds > 10 or selvage_guard_view_age_seconds < 0 # 10 is max_view_age
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The guard cannot follow its peer on {{ $labels.channel }}, so in enforce it refuses writes. Its log says why."

      - alert: SelvageGuardBypassed
        expr: selvage_guard_bypassed == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No peer has dialled the guard for the package that is approved on {{ $labels.channel }}. Give that package the guard's address."

      - alert: SelvageGuardCannotRelay
        expr: |
          sum without (msp_id, subject) (
            increase(selvage_guard_refusals_total{code=~"chaincode_unavailable|overloaded"}[5m]) > 0
            or selvage_guard_refusals_total{code=~"chaincode_unavailable|overloaded"}
              unless selvage_guard_refusals_total offset 5m
              and on (job, instance) up offset 5m == 1
          )
        labels: {severity: warning}
        annotations:
          summary: "The guard fails calls with {{ $labels.code }}. See whether the chaincode crashes or hangs."

      - alert: SelvageGuardChaincodeUnreachable
        expr: increase(selvage_guard_connect_failures_total[5m]) > 0 and selvage_guard_peers == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Peers dial the guard, but it cannot join them to the chaincode. Start the chaincode, or mend what the guard's log says.

      - alert: SelvageGuardBadSeal
        expr: |
          increase(selvage_guard_refusals_total{code=~"bad_signature|invalid_seal|wrong_identity|revoked_key|changed_transient"}[15m]) > 0
          or selvage_guard_refusals_total{code=~"bad_signature|invalid_seal|wrong_identity|revoked_key|changed_transient"}
            unless selvage_guard_refusals_total offset 15m
            and on (job, instance) up offset 15m == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.subject }} of {{ $labels.msp_id }} sent a seal with {{ $labels.code }}. Unless its owner can explain that, revoke its certificate and its key."

      - alert: SelvageGuardCallerNotSealing
        expr: |
          increase(selvage_guard_refusals_total{code=~"missing_seal|unknown_key|expired_key|forbidden_algorithm|stale_seal"}[15m]) > 0
          or selvage_guard_refusals_total{code=~"missing_seal|unknown_key|expired_key|forbidden_algorithm|stale_seal"}
            unless selvage_guard_refusals_total offset 15m
            and on (job, instance) up offset 15m == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.subject }} of {{ $labels.msp_id }} has no good seal: {{ $labels.code }}. Have it seal with an enrolled key and a right clock, or exempt it."

      - alert: SelvageGuardStoppedEnforcing
        expr: sum by (job) (selvage_guard_enforcing) < sum by (job) (selvage_guard_enforcing offset 1h)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Fewer guards enforce than an hour ago. Unless that was meant, restart the one that observes in enforce.

  - name: selvage-proxy
    rules:
      - alert: SelvageProxyNotReady
        expr: selvage_proxy_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The proxy cannot reach a peer or any signer, so its application cannot submit. Its log says which.

      - alert: SelvageProxyCannotSeal
        expr: |
          increase(selvage_proxy_refusals_total{code=~"no_key|unknown_key|revoked_key|expired_key|wrong_identity|forbidden_algorithm|signer_refused"}[15m]) > 0
          or selvage_proxy_refusals_total{code=~"no_key|unknown_key|revoked_key|expired_key|wrong_identity|forbidden_algorithm|signer_refused"}
            unless selvage_proxy_refusals_total offset 15m
            and on (job, instance) up offset 15m == 1
        labels: {severity: warning}
        annotations:
          summary: "The proxy refuses transactions with {{ $labels.code }}. Its log says whose: enrol a key for them, or mend its token."

  - name: selvage-endorser
    rules:
      - alert: SelvageEndorserNotReady
        expr: selvage_endorser_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The endorser cannot reach its peer or any signer, so that peer endorses nothing sealed. Its log says which.

      - alert: SelvageEndorserCannotSeal
        expr: |
          increase(selvage_endorser_refusals_total{code=~"no_key|revoked_key|expired_key|signer_refused"}[15m]) > 0
          or selvage_endorser_refusals_total{code=~"no_key|revoked_key|expired_key|signer_refused"}
            unless selvage_endorser_refusals_total offset 15m
            and on (job, instance) up offset 15m == 1
        labels: {severity: critical}
        annotations:
          summary: "The endorser withholds its peer's endorsements with {{ $labels.code }}. Enrol a key for the peer, or mend its token."

  - name: selvage-gate
    rules:
      - alert: SelvageGateNotReady
        expr: selvage_gate_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The gate cannot follow its orderer's blocks, and if it enforces it refuses what is sealed. Its log says why.

      - alert: SelvageGateRefusing
        expr: |
          increase(selvage_gate_refusals_total{code!="stopping"}[15m]) > 0
          or selvage_gate_refusals_total{code!="stopping"}
            unless selvage_gate_refusals_total offset 15m
            and on (job, instance) up offset 15m == 1
        labels: {severity: warning}
        annotations:
          summary: "The gate refuses envelopes with {{ $labels.code }}. Its route /refusals says whose."

      - alert: SelvageGateStoppedEnforcing
        expr: selvage_gate_enforcing == 0 and max_over_time(selvage_gate_enforcing[1d]) == 1
        labels: {severity: critical}
        annotations:
          summary: The gate is in observe again, so its orderer takes forgeries. Set its mode to enforce.

      - alert: SelvageGateSignaturesOverdue
        expr: selvage_gate_overdue_signatures > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The gate holds signatures that it cannot get onto the ledger. If their key is revoked, have its successor roll the seals up.

  - name: selvage-audit
    rules:
      # The count is of the whole ledger and never falls, so the alert is for a rise. It is compared
      # by job, as a finding may come while the auditor is down, and it may return at another address.
      - alert: SelvageAuditFinding
        expr: |
          max by (job, kind) (selvage_audit_findings_by_kind)
          unless max by (job, kind) (selvage_audit_findings_by_kind)
            <= max by (job, kind) (max_over_time(selvage_audit_findings_by_kind[1d] offset 1h))
        labels: {severity: critical}
        annotations:
          summary: "The ledger has a new finding, {{ $labels.kind }}. The auditor's output names the block and the transaction: find who sent it."

      - alert: SelvageAuditPartial
        expr: selvage_audit_partial == 1
        labels: {severity: critical}
        annotations:
          summary: The audit could not check everything. Its log says what. Delete its state, and follow a peer with the whole ledger.

      - alert: SelvageAuditNotFollowing
        expr: selvage_audit_following == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The auditor is not at the ledger's tip. Unless its height is rising, check its peer.

      # A busy key always has some seals pending, but then others become verified.
      - alert: SelvageAuditSealsPending
        expr: |
          min_over_time(selvage_audit_transactions{class="pending"}[15m]) > 0
          and ignoring (class) changes(selvage_audit_transactions{class="verified"}[15m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Seals stay pending, and none is being verified. Drain the signers. What is pending after that may be forged.

      - alert: SelvageCheckpointFailing
        expr: increase(selvage_audit_checkpoint_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The auditor cannot write its checkpoint. Its log says why. Check the disk and the witness's enrolment.
