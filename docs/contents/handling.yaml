title: Rules and limits of handling cases
introduction: |
  Look up the exact rules for open items, rulings, reminders, uploads, exports and signing in here.
  [Work on cases](../cases.md) and [Use the console](../console.md) show how to use them.
sections:
  Open items:
    - casewright_orchestrator.core.progress
  Teams' lists:
    - casewright_contracts.follow_ups.Triage
  Rulings:
    - casewright_contracts.rulings
    - casewright_contracts.rulings._Said
  Restricted files:
    - casewright_claims.tools.restrictions
    - casewright_approval.console.views.findings.prepare
  The schedule:
    - casewright_intake.desk_settings.schedules
    - casewright_contracts.schedules.Schedule
  Reminders:
    - casewright_orchestrator.core.reminders._remind
    - casewright_orchestrator.core.reminders._after_letter
    - casewright_orchestrator.core.reminders._holds_reminders
  Automatic runs:
    - casewright_orchestrator.runs.follow_up_runs
    - casewright_orchestrator.core.reminders._check_soon
    - casewright_orchestrator.cases.rechecks
    - casewright_orchestrator.core.reminders._start
    - casewright_orchestrator.core.duplicate_effects.edit_to_keep
  Repeats and upgrades:
    - casewright_orchestrator.core.duplicate_effects
    - casewright_orchestrator.core.duplicate_effects._stands
    - casewright_orchestrator.core.duplicate_effects.changed_by_upgrade
  The upload page:
    - casewright_approval.uploads.links
    - casewright_approval.uploads.progress
  Exports:
    - casewright_approval.export.case_export
    - casewright_approval.export.ledgers
    - casewright_approval.export.archive.BYTES_MAX
    - casewright_approval.export.routes.EXPORTS_AT_ONCE
  The queue and the review page:
    - casewright_approval.console.review.queue
    - casewright_approval.console.review.approval_page
    - casewright_approval.console.views.labelled
  Signing in:
    - casewright_approval.console.auth.sign_in
    - casewright_approval.reviewers.passwords
    - casewright_approval.reviewers.sessions
    - casewright_approval.reviewers.provider
