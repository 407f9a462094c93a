title: Keys, checks and results of a claims desk
introduction: |
  Look up a column, a key of `policies.yaml`, a check or a field of the result here.
  [The claims desk](../claims-desk.md) explains how they fit together.
sections:
  The folder:
    - casewright_claims.tools.importer.folder
    - casewright_claims.tools.importer.attaching
  Columns of cases:
    - casewright_claims.types.claim.Claim
    - casewright_claims.tools.importer.columns
    - casewright_claims.tools.importer.statuses
    - casewright_claims.tools.importer.received
  Other desks:
    - casewright_claims.tools.importer.columns._in_desk_words
  Keys of a policy:
    - casewright_claims.types.policy.PolicyVersion
    - casewright_claims.logic.policy_choice
  Keys of a required document:
    - casewright_claims.types.policy.Requirement
    - casewright_documents.checks.Demands
    - casewright_claims.tools.importer.conditions
  Receipts:
    - casewright_claims.tools.importer.receipts
    - casewright_claims.types.claim.Receipt
  Checks:
    - casewright_documents.checks._whose
    - casewright_documents.matching
    - casewright_documents.checks._incident
    - casewright_documents.checks._expiry
    - casewright_documents.checks._age
    - casewright_documents.requirements._told_apart
    - casewright_documents.checks._beside
    - casewright_claims.logic.checklist._types_meeting
    - casewright_claims.tools.misfiling
  Records and corrections:
    - casewright_claims.logic.checklist.build_checklist
    - casewright_claims.tools.corrections
  Decisions:
    - casewright_claims.types.result.Code
    - casewright_claims.rules.verifier
  The result:
    - casewright_claims.types.result.ClaimResult
    - casewright_claims.logic.decision.decide
    - casewright_claims.logic.decision.cite_files
  Items of the checklist:
    - casewright_claims.types.result.ChecklistItem
    - casewright_contracts.comparisons.Check
  Files in the result:
    - casewright_claims.types.result.FileReport
  Documents in a file:
    - casewright_claims.types.result.DocumentReport
  Escalation:
    - casewright_claims.types.result.Escalation
    - casewright_claims.logic.escalation.assess
  Tools:
    - casewright_claims.types.reads
