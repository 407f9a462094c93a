- id: motor
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: ACCIDENT_CERTIFICATE, name: Police report}
    - {code: REPAIR_ESTIMATE, name: Repair estimate}
- id: injury
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: MEDICAL_REPORT, name: Medical report}
    - {code: INVOICE, name: Invoice}
- id: contents
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: IDENTITY_DOCUMENT, name: Photo ID}
    - {code: INVOICE, name: Invoice}
- id: income
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: MEDICAL_REPORT, name: Medical report}
    - {code: PAY_SLIP, name: Pay slip, max_age: 3 months}
- id: home
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: UTILITY_BILL, name: Utility bill, max_age: 3 months}
    - {code: REPAIR_ESTIMATE, name: Repair estimate}
- id: trader
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: TAX_FORM, name: Tax form}
    - {code: BANK_STATEMENT, name: Bank statement}
