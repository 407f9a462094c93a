- id: motor
  version: "1"
  effective_from: 2026-01-01
  required_documents:
    - code: LOSS_STATEMENT
      name: Claim form
    - code: ACCIDENT_CERTIFICATE
      name: Police report
