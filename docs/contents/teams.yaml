title: Teams
introduction: |
  What a team reports, and the rules that hold for its agents. [Use a team of agents](../teams.md)
  is the how-to, and the [Python reference](python.md#teams) has the classes.
sections:
  "The result's `team`":
    - casewright_contracts.handoffs.TeamReport
  The claims team's agents:
    - casewright_claims.types.team
    - casewright_claims.planners.roster
  How the claims team concludes:
    - casewright_claims.planners.supervisor.supervise
    - casewright_claims.planners.supervisor._status
    - casewright_claims.planners.specialists._disputes
    - casewright_claims.planners.specialists.OF_A_KIND_MAX
  Precedents:
    - casewright_claims.logic.precedents
  Budgets:
    - casewright_contracts.contract.team_contract
    - casewright_orchestrator.core.teams.budget_shares.shared
    - casewright_orchestrator.core.spending.require
    - casewright_orchestrator.core.teams.children.contain
  What the gate checks:
    - casewright_orchestrator.core.teams.handoff_checks
    - casewright_orchestrator.core.teams.handoff_checks.handoff_route
    - casewright_orchestrator.core.teams.handoff_checks.handoff_authority
    - casewright_orchestrator.core.teams.handoff_checks.requester_roles
    - casewright_orchestrator.core.teams.handoff_checks.workflow_state
    - casewright_orchestrator.core.teams.handoff_checks.handoff_context
    - casewright_orchestrator.core.teams.handoff_checks.clearance
    - casewright_orchestrator.core.teams.handoff_checks.repeated_handoff
    - casewright_orchestrator.core.teams.handoff_checks.handoff_limit
    - casewright_orchestrator.core.teams.checks.own_part
    - casewright_orchestrator.core.teams.checks.provenance
    - casewright_orchestrator.core.teams.checks.authorship
    - casewright_orchestrator.core.teams.checks.labelling
    - casewright_orchestrator.core.teams.checks.blind_ruling
    - casewright_orchestrator.core.teams.checks.memory_scope
    - casewright_orchestrator.core.teams.checks.workspace_size
    - casewright_orchestrator.core.teams.checks.answer_schema
    - casewright_orchestrator.core.teams.checks.next_agent
    - casewright_orchestrator.core.teams.checks.hidden_conflict
  Clearance:
    - casewright_orchestrator.core.teams.tree.TeamNode.is_cleared_for
    - casewright_orchestrator.core.teams.tree.TeamNode.labels_on
  Trace events:
    - casewright_orchestrator.telemetry.trace_events
    - casewright_orchestrator.telemetry.trace_events._handoff
    - casewright_orchestrator.telemetry.trace_events._invoked
    - casewright_orchestrator.telemetry.trace_events._ended
    - casewright_orchestrator.telemetry.trace_events._written
    - casewright_orchestrator.telemetry.trace_events._conflict
    - casewright_orchestrator.telemetry.trace_events._decision
    - casewright_orchestrator.telemetry.spans.Spans
  Worker pools:
    - casewright_runtime.pools
