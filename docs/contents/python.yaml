title: Python for pack authors
introduction: |
  Import the names up to [Tests](#tests) from `casewright`. Later releases keep them and the test
  helpers working, with the attributes and methods that have no leading underscore, and in the
  modules that define them. They may gain optional arguments and fields. Every other Python name
  is internal. [Your own pack](../your-own-pack.md) is the tutorial.
python: true
sections:
  A small pack:
    - casewright.pack.Pack
    - casewright_contracts.errors.PackError
    - casewright_contracts.values.Frozen
    - casewright_contracts.runs.Decision
    - casewright.tool_functions.Document
  The three parts of a pack:
    - casewright_contracts.rules.Rules
    - casewright_contracts.tools.Tools
  Planners:
    - casewright_contracts.planners
    - casewright_contracts.planners.Workflow
    - casewright_contracts.observed.Observed
    - casewright_contracts.observed.ToolFailed
  Conclusions:
    - casewright_contracts.runs.Result
    - casewright_contracts.runs.RecommendedAction
    - casewright_contracts.runs.Draft
    - casewright_contracts.observations.Evidence
    - casewright_contracts.compared.Compared
  Effects:
    - casewright_contracts.effects.Effect
    - casewright_contracts.effects.Mail
    - casewright_contracts.effects.MAIL
    - casewright_contracts.effects.HTTP
    - casewright_contracts.effects.Money
    - casewright_contracts.effects.Done
    - casewright_contracts.effects.KnownEffect
    - casewright_contracts.own_actions.OwnAction
    - casewright_contracts.own_actions.ActionPlan
    - casewright_contracts.rules.CannotAct
  The desk:
    - casewright_contracts.follow_ups.FollowUp
    - casewright_contracts.schedules.Schedule
    - casewright_contracts.follow_ups.Triage
    - casewright_contracts.mail.Urgency
    - casewright_contracts.mail.ReceivedMail
    - casewright_contracts.panels.CaseText
    - casewright_contracts.panels.Panel
    - casewright_contracts.panels.PanelEntry
  Reading:
    - casewright_contracts.tools.Tool
    - casewright_contracts.tools.ToolSpec
    - casewright_contracts.tools.ToolArguments
    - casewright_contracts.tools.Reading
    - casewright_contracts.tools.Scope
    - casewright_contracts.tools.Record
    - casewright_contracts.tools.declared_tool
  Documents:
    - casewright_contracts.tools.FILE
    - casewright_contracts.tools.CaseFile
    - casewright_contracts.documents.FileText
    - casewright_contracts.documents.Page
    - casewright_contracts.tools.Filing
    - casewright_contracts.tools.Opinion
    - casewright_contracts.case_files.Sighting
    - casewright_contracts.case_files.DocumentType
    - casewright_contracts.tools.CORRECTION
    - casewright_contracts.case_files.Correction
  Importing:
    - casewright_contracts.tools.Desk
    - casewright_contracts.tools.NewRecord
    - casewright_contracts.tools.CASE
    - casewright_contracts.tools.Derived
    - casewright_intake.tables.read_table
    - casewright_intake.columns.Column
    - casewright_intake.columns.Row
    - casewright_contracts.errors.BadInput
    - casewright_contracts.errors.Problem
  Contracts:
    - casewright_contracts.contract.RunContract
    - casewright_contracts.contract.Goal
    - casewright_contracts.contract.Authority
    - casewright_contracts.contract.Budgets
    - casewright_contracts.contract.Termination
    - casewright_contracts.contract.workflow_contract
    - casewright_contracts.contract.team_contract
  Models:
    - casewright_planning.brief.Brief
    - casewright_planning.brief.Conclusion
    - casewright_planning.brief.CannotConclude
    - casewright_planning.brief.Briefing
    - casewright_planning.loop.Loop
    - casewright_planning.loop.Auto
    - casewright_planning.plan_execute.PlanExecute
    - casewright_planning.routing.Router
    - casewright_planning.routing.Route
    - casewright_contracts.models.Prompt
    - casewright_contracts.models.Function
    - casewright_contracts.models.ModelAnswer
  Teams:
    - casewright_contracts.teams.Team
    - casewright_contracts.teams.AgentContract
    - casewright_contracts.specialists.Specialist
    - casewright_contracts.handoffs.Slice
    - casewright_contracts.teams.BadTeam
    - casewright_planning.teams.work.Roster
    - casewright_planning.teams.work.Member
    - casewright_planning.teams.work.Either
    - casewright_planning.teams.work.Work
    - casewright_planning.teams.work.answer
    - casewright_contracts.handoffs.Answer
    - casewright_contracts.handoffs.AgentResult
    - casewright_contracts.handoffs.Assignment
    - casewright_contracts.handoffs.SupervisorDecision
  Team patterns:
    - casewright_planning.teams.tasks.Task
    - casewright_planning.teams.tasks.Findings
    - casewright_planning.teams.pipeline.Pipeline
    - casewright_planning.teams.supervisor.Supervisor
    - casewright_planning.teams.supervisor.ModelSupervisor
    - casewright_planning.teams.routing.choose_agents
    - casewright_planning.teams.relay.Relay
    - casewright_planning.teams.critic.Critic
    - casewright_planning.teams.critic.Rubric
    - casewright_planning.teams.blackboard.Blackboard
  Tests:
    - casewright_testing.rehearsal.Rehearsal
    - casewright_testing.rehearsal.Played
    - casewright_testing.scripts.ScriptedModel
    - casewright_testing.scripts.call
    - casewright_testing.scripts.UNAVAILABLE
  Your own agent:
    - casewright.governed.pack.govern
    - casewright.governed.prompts
    - casewright.governed.planning
    - casewright.governed.types.WriteOutcome
    - casewright_orchestrator.core.writes
    - casewright.governed.startup_checks.Ungovernable
  More for teams:
    - casewright_planning.teams.merging.Pattern
    - casewright_contracts.workspace.Note
    - casewright_planning.teams.modelled.Modelled
