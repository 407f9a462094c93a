title: Evaluation, replay and rollouts
introduction: |
  The columns, figures, verdicts and gates behind [Evaluate and roll out a
  planner](../evaluation.md).
sections:
  Columns of a golden set:
    - casewright_evaluation.golden.Expected
  Exported reviews:
    - casewright_evaluation.reviews.reviewed_cases
  Figures:
    - casewright_evaluation.scores.Score
  Injected faults:
    - casewright_contracts.runs.Faults
  Thresholds:
    - casewright_evaluation.thresholds.Threshold
  Replaying a run:
    - casewright_orchestrator.replay.ledger_replay.rederive
    - casewright_orchestrator.replay.ledger_replay.Replayed
  Replaying with a change:
    - casewright_cli.commands.replay_inputs
    - casewright_orchestrator.replay.what_if.WhatIfAnswer
  Levels of autonomy:
    - casewright_evaluation.decision_records.autonomy_levels.judge
    - casewright_evaluation.decision_records.record.make_record
  How planners are compared:
    - casewright_orchestrator.runs.shadow_runs.ShadowRuns
    - casewright_orchestrator.core.rollout_policy.speaks_for
  Gates:
    - casewright_orchestrator.rollouts.gates.promotion
    - casewright_orchestrator.rollouts.gates.rollback
    - casewright_contracts.rollouts.RollbackGates
    - casewright_worker.fingerprints
  What a standing approval covers:
    - casewright_contracts.standing_approvals.StandingApproval.covers
    - casewright_orchestrator.core.rollout_policy.standing_for
    - casewright_approval.approvals.standing
    - casewright_orchestrator.core.rollout_policy.standing_in_force
