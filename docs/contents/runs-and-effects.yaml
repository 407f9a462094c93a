title: Runs, approvals and effects
introduction: |
  What a connected system sends and gets, from a request to its approved effect. [The API](../api.md),
  [Approve actions](../approvals.md) and [Add tools and effects](../your-own-tools.md) show how to use it.
sections:
  Options of a request:
    - casewright_orchestrator.routes.investigations.Options
  Statuses:
    - casewright_contracts.runs.Status
  HTTP limits:
    - casewright_runtime.http.limits.Rates
    - casewright_gateway.routes.records.body_limit
    - casewright_approval.body_limits.body_limit
  Kafka requests:
    - casewright_orchestrator.runs.kafka_requests.decode
  A carried case:
    - casewright_contracts.runs.CarriedCase
  Kafka results:
    - casewright_contracts.events.ResultEvent
    - casewright_contracts.redaction.without_restricted
  Dead letters:
    - casewright_contracts.events.DeadLetter
  Internal messages:
    - casewright_runtime.wire.Envelope
    - casewright_runtime.wire.Wire
    - casewright_runtime.kafka.topic_admin.Trimmer
  A change of state:
    - casewright_contracts.state_changes.StateChange
  Web hooks:
    - casewright_runtime.webhooks.Receiver
    - casewright_approval.webhooks.outgoing.WebhookSender
    - casewright_orchestrator.cases.state_webhooks
  Approval rules:
    - casewright_approval.rules.model.Rules
    - casewright_approval.rules.model.Rule
    - casewright_approval.rules.terms.ApprovalTerms.objection
    - casewright_approval.rules.terms.ApprovalTerms.same_person
    - casewright_approval.rules.updates.replace
  An approval:
    - casewright_contracts.approvals.ApprovalItem
  A decision:
    - casewright_approval.approvals.decisions.DecisionBody
    - casewright_approval.webhooks.signers.Signers
  A declared tool:
    - casewright_gateway.connectors.tools_file.ToolEntry
    - casewright_gateway.connectors.tools_file.EndpointEntry
    - casewright_gateway.connectors.tools_file.ServerEntry
    - casewright_gateway.outbound.credentials.Credentials
  A tool's results and errors:
    - casewright_gateway.outbound.answers.reading
    - casewright_gateway.connectors.mcp_results.result_of
    - casewright_gateway.connectors.tool.OwnTool.read
  A declared effect:
    - casewright_gateway.connectors.tools_file.EffectEntry
    - casewright_gateway.effects.executor.Executor
  Answers to an effect:
    - casewright_gateway.effects.http.HttpTarget.deliver
    - casewright_gateway.effects.http.HttpTarget.recall
  Holding and repeating effects:
    - casewright_gateway.effects.intents.hold_on
    - casewright_gateway.effects.once.take
    - casewright_contracts.tools.Scope.done
  Effects that follow each other:
    - casewright_orchestrator.core.next_effects.due
