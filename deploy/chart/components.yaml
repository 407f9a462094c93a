# What each container needs. This is no configuration: a test holds it to the code.
orchestrator:
  databases: [orchestrator]
  secrets:
    - CASEWRIGHT_KEY_PLAN_REQUESTS
    - CASEWRIGHT_KEY_PROPOSALS
    - CASEWRIGHT_KEY_TOOL_COMMANDS
    - CASEWRIGHT_KEY_OBSERVATIONS
    - CASEWRIGHT_KEY_APPROVAL_REQUESTS
    - CASEWRIGHT_KEY_APPROVALS
    - CASEWRIGHT_KEY_LEDGER
  reads:
    - casewright.investigation.requests
    - casewright.internal.proposals
    - casewright.internal.observations
    - casewright.internal.approvals
  hasClients: true
agent-worker:
  secrets: [CASEWRIGHT_KEY_PLAN_REQUESTS, CASEWRIGHT_KEY_PROPOSALS]
  reads: [casewright.internal.plan-requests]
tool-gateway:
  databases: [gateway]
  secrets:
    - CASEWRIGHT_KEY_TOOL_COMMANDS
    - CASEWRIGHT_KEY_OBSERVATIONS
    - CASEWRIGHT_KEY_PROOF
    # Without it, mail would go to a folder that ends with its pod.
    - CASEWRIGHT_SMTP_URL
  reads: [casewright.internal.tool-commands]
  hasClients: true
approval:
  databases: [approval]
  secrets: [CASEWRIGHT_KEY_APPROVAL_REQUESTS, CASEWRIGHT_KEY_APPROVALS, CASEWRIGHT_KEY_PROOF]
  reads: [casewright.internal.approval-requests]
  hasClients: true
  calls: [orchestrator, tool-gateway]
setup:
  databases: [admin, orchestrator, gateway, approval]
