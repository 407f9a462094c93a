- id: motor
  version: "1"
  effective_from: 2000-01-01
  required_documents:
    - {code: LOSS_STATEMENT, name: Claim form}
    - {code: IDENTITY_DOCUMENT, name: Photo ID, aliases: [Passport, Driving licence]}
    - {code: ACCIDENT_CERTIFICATE, name: Police report}
    - {code: REPAIR_ESTIMATE, name: Repair estimate, when: {amount: {gt: 5000}}}
    - {code: MEDICAL_REPORT, name: Medical report, when: {injury: true}}
