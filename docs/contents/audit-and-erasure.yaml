title: What is audited and erased
introduction: >
  The exact rules behind the commands in [Audit and erase](../audit.md).
sections:
  What an audit checks:
    - casewright_orchestrator.storage.ledger.Chain.fault_in
    - casewright_orchestrator.storage.consistency.disagreement
    - casewright_orchestrator.admin.checkpoints.check
    - casewright_cli.audit.checkpoint_files
  The logs of changes:
    - casewright_runtime.changes.ChangeLog.verify
    - casewright_gateway.imports.change_log.record_import
    - casewright_approval.change_log
    - casewright_runtime.access.note
    - casewright_orchestrator.rollouts.rollout_store.audit
    - casewright_orchestrator.admin.controls.change
  What an erasure removes:
    - casewright_orchestrator.admin.erasure.RunEraser.erase
    - casewright_gateway.erasure._erase
    - casewright_gateway.records.mentions.drop_old_versions
    - casewright_approval.approvals.erasure.erasure_routes
    - casewright_orchestrator.core.tombstones.tombstone
  What retention leaves:
    - casewright_runtime.retention.retention_jobs
    - casewright_orchestrator.admin.erasure.RunEraser.retire
    - casewright_approval.approvals.erasure.retire
    - casewright_gateway.erasure.retire
    - casewright_runtime.outbox.INBOX_DAYS
