# Prometheus rules. Scrape every replica's /metrics, in jobs whose names begin with "casewright".
groups:
  - name: casewright
    rules:
      - alert: CasewrightServiceDown
        expr: up{job=~"casewright.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Start it, and read its log."
      - alert: CasewrightCannotMeasure
        # Only NaN differs from itself.
        expr: >-
          casewright_outbox_oldest_unsent_seconds != casewright_outbox_oldest_unsent_seconds
          or casewright_consumer_lag != casewright_consumer_lag
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach PostgreSQL or Kafka. Run casewright doctor."
      - alert: CasewrightOutboxStuck
        expr: casewright_outbox_oldest_unsent_seconds > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has messages that it cannot publish. Check Kafka."
      - alert: CasewrightConsumerLag
        expr: max by (topic) (casewright_consumer_lag) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The consumer of {{ $labels.topic }} is far behind. Add a replica."
      - alert: CasewrightConsumerStuck
        # Not the request topic, where a client's transaction marker counts as lag for ever.
        expr: >-
          casewright_consumer_lag{topic=~"casewright.internal.*"} > 0
          unless on (job) sum by (job) (increase(casewright_messages_received_total[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Nothing is taken from {{ $labels.topic }}. Read the log of {{ $labels.job }}."
      - alert: CasewrightStepsOverdue
        expr: max(casewright_steps_overdue) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Plans or reads go unanswered. Check the worker, the gateway and their tools.
      - alert: CasewrightTimersLate
        expr: max(casewright_timers_late_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Retries and expiries are not firing. Read the orchestrator's log.
      - alert: CasewrightEffectsStuck
        expr: max(casewright_effects_oldest_open_seconds) > 600
        labels: {severity: warning}
        annotations:
          summary: An approved effect has not gone out. Check the mail server or its receiver.
      - alert: CasewrightUnknownEffects
        expr: max(casewright_effects_unknown) > 0
        labels: {severity: warning}
        annotations:
          summary: Find out whether the effect arrived, and settle it in the console.
      - alert: CasewrightDiskFilling
        expr: >-
          casewright_database_free_bytes < 30 * casewright_database_growth_bytes_per_day
          or casewright_database_free_bytes < 500 * 1024 * 1024
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The database's disk will be full within 30 days. Enlarge it, or set a retention.
      - alert: CasewrightDeadLetters
        # The first letter of a code makes a new series, which `increase` does not see.
        expr: >-
          increase(casewright_messages_parked_total[15m]) > 0
          or (casewright_messages_parked_total unless casewright_messages_parked_total offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "Messages were parked as {{ $labels.code }}. Run casewright dead-letters list."
      - alert: CasewrightEffectsWaitForSetup
        expr: max(casewright_effects_waiting_for_setup) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A target refuses our login, sender or volume. Run casewright doctor.
      - alert: CasewrightMailboxFails
        expr: max(casewright_mailboxes_failing) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No mail comes in from a mailbox. Run casewright doctor.
      - alert: CasewrightEmergencyStop
        expr: max(casewright_emergency_stops) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: An emergency stop holds effects back. Run casewright controls list.
      - alert: CasewrightRestoreUnreconciled
        expr: max(casewright_restores_unreconciled) > 0
        labels: {severity: critical}
        annotations:
          summary: Every effect is held since a restore. Run casewright reconcile.
