- id: motor-fleet
  version: "7"
  effective_from: 2025-01-01
  effective_to: 2025-12-31
  required_documents:
    - &loss_statement {code: LOSS_STATEMENT, name: Loss statement, aliases: [Claim form]}
    - &identity {code: IDENTITY_DOCUMENT, name: Identity document, aliases: [Passport]}

- id: motor-fleet
  version: "8"
  effective_from: 2026-01-01
  required_documents:
    - *loss_statement
    - *identity
    - {code: ACCIDENT_CERTIFICATE, name: Accident certificate, aliases: [Police report]}
    - {code: REPAIR_ESTIMATE, name: Repair estimate, when: {amount: {gt: 4000}}}
    - {code: MEDICAL_REPORT, name: Medical report, when: {injury: true}}

- id: motor-fleet
  version: 8-islands
  effective_from: 2026-03-01
  regions: [islands]
  required_documents: [*loss_statement, {code: INVOICE, name: Ferry invoice}]

# These two overlap in June, on purpose.
- id: trailer
  version: "1"
  effective_from: 2026-01-01
  effective_to: 2026-06-30
  required_documents: [*loss_statement]

- id: trailer
  version: "2"
  effective_from: 2026-06-01
  required_documents: [*loss_statement, *identity]
