- id: personal
  version: "1"
  effective_from: 2026-01-01
  required_documents:
    - {code: IDENTITY_DOCUMENT, name: Photo ID}
    - {code: UTILITY_BILL, name: Proof of address, max_age: 3 months}

- id: business
  version: "1"
  effective_from: 2026-01-01
  required_documents:
    - {code: IDENTITY_DOCUMENT, name: A director's photo ID}
    - code: INCORPORATION
      name: Certificate of incorporation
      description: The registrar certifies that a company was incorporated, with its number.
      fields:
        - Company number
