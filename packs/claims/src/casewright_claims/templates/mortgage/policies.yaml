- id: mortgage
  version: "1"
  effective_from: 2000-01-01
  required_documents:
    - {code: IDENTITY_DOCUMENT, name: Photo ID, aliases: [Passport, Driving licence]}
    - {code: PAY_SLIP, name: Pay slips, count: 2, max_age: 3 months, when: {employment: employed}}
    - {code: TAX_FORM, name: Tax calculation, max_age: 18 months, when: {employment: self-employed}}
    - {code: BANK_STATEMENT, name: Bank statements, covers: 3 months, max_age: 2 months}
    - {code: UTILITY_BILL, name: Proof of address, max_age: 3 months}
