# Each entry is one version of a policy. A case gets the version in force on its incident date.

- id: motor-claim-standard
  version: "2025.1"
  effective_from: 2025-01-01
  effective_to: 2025-12-31
  required_documents:
    - &loss_statement
      code: LOSS_STATEMENT
      name: Loss statement
      aliases: [Claim form]
    - &identity
      code: IDENTITY_DOCUMENT
      name: Identity documents
      aliases: [Passport, Identity card]

- id: motor-claim-standard
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - *loss_statement
    - *identity
    - code: ACCIDENT_CERTIFICATE
      name: Proof of accident
      aliases: [Police report, Accident certificate]
    - code: REPAIR_ESTIMATE
      name: Repair estimate
      when: {amount: {gt: 5000}}
    - code: MEDICAL_REPORT
      name: Medical report
      when: {injury: true}
  # With `--mode team`, a case that meets one of these is marked for escalation.
  escalate_when:
    - name: Large loss
      when: {amount: {gt: 8000}}

# A regional version beats the general one.
- id: motor-claim-standard
  version: "2026.1-highlands"
  effective_from: 2026-04-01
  regions: [highlands]
  required_documents:
    - *loss_statement
    - *identity
    - code: REPAIR_ESTIMATE
      name: Repair estimate
