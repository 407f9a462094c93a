- id: mortgage
  version: "2026.1"
  effective_from: 2026-01-01
  required_documents:
    - {code: IDENTITY_DOCUMENT, name: Photo ID}
    - {code: PAY_SLIP, name: Pay slips, count: 2, max_age: 3 months, when: {employment: employed}}
    - {code: TAX_FORM, name: Tax calculation, max_age: 18 months, when: {employment: self-employed}}
    - {code: BANK_STATEMENT, name: Bank statements, covers: 3 months, max_age: 2 months}
    - {code: UTILITY_BILL, name: Proof of address, max_age: 3 months}
    - code: GIFT_LETTER
      name: Gifted deposit letter
      description: A relative confirms that money for the deposit is a gift, and need not be repaid.
      fields:
        - {name: gift, labels: [Amount of the gift, Gift amount], kind: amount}
      when: {gifted_deposit: true}
