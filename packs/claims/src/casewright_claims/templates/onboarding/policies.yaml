- id: onboarding
  version: "1"
  effective_from: 2000-01-01
  required_documents:
    - {code: IDENTITY_DOCUMENT, name: Photo ID, aliases: [Passport, Driving licence]}
    - {code: UTILITY_BILL, name: Proof of address, max_age: 3 months}
