title: Models and contracts
introduction: |
  What you can set for a language model, and what happens when a run calls one. [Use a language
  model](../agents.md) is the how-to.
sections:
  contract.yaml:
    - casewright_contracts.contract_changes.DeskContract
  "The key `authority`":
    - casewright_contracts.contract.Authority
  "The key `budgets`":
    - casewright_contracts.contract.Budgets
  "The key `termination`":
    - casewright_contracts.contract.Termination
  "The key `team`":
    - casewright_contracts.contract.Staffing
  Providers:
    - casewright_worker.models.sdk.clients.Clients
    - casewright_worker.models.sdk.openai.models
  Options for one model:
    - casewright_worker.settings.ModelOptions
  Prices:
    - casewright_worker.models.prices.price_of
    - casewright_worker.models.caller.ModelCaller
    - casewright_worker.dispatch.Dispatcher
  When a call fails:
    - casewright_worker.models.choice.choose
    - casewright_worker.models.choice._given_up
    - casewright_worker.models.caller._spent
    - casewright_worker.models.caller._learn
    - casewright_worker.models.failures.CallFailure.fault
    - casewright_worker.models.caller._was_cut
  Rate limits:
    - casewright_worker.models.rate_limit.AdaptiveRateLimit.room
    - casewright_orchestrator.core.spending.excuse_wait
  What a model sees:
    - casewright_planning.context.build_context
    - casewright_planning.tokens.estimate
    - casewright_planning.untrusted.marked
    - casewright_planning.offers.tool_offers
  How a model answers:
    - casewright_worker.models.sdk.exchange.send
    - casewright_planning.endings
    - casewright_worker.models.replies.answer_from
  Why a run went wrong:
    - casewright_orchestrator.core.gate.fault_class
  Revocations:
    - casewright_contracts.revocations
  "When `auto` asks a model":
    - casewright_claims.planners.doubts.is_unsure
  A judgement:
    - casewright_claims.planners.agent.conclude
    - casewright_contracts.judgements.JudgedDocument
  A suggested ruling:
    - casewright_contracts.judgements.Suggestion
