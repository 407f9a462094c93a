# The fields that each type of document has, and how each is found. Any other type has OTHER's.
#
# date           Kinds of label, best first. Two are not labels: `unlabelled` is a date that heads a
#                letter or stamps a receipt, and `only` is the one date that nothing else explains.
# total          `bill` weighs all the totals by their arithmetic. Otherwise kinds of label, best first.
# people         Where to look if no label names anyone. The ways are at the end of people.py.
# incident_date  `labelled`, or `report` if the whole document is about the incident.
# expires        `labelled`, or `identity` to read the machine-readable zone and numbered fields too.
# period         `labelled`, `any` to accept a sole range or month without a label, `month` to read
#                "Payslip 10/2025" as a month too, or `year`.
#
# Every type has `references` and `vehicles`.
INVOICE:
  date: issued, title, date, date_and_time, unlabelled, pay_date, only
  total: bill
  people: addressee
  incident_date: labelled
  period: labelled
REPAIR_ESTIMATE:
  date: issued, title, date, unlabelled
  total: bill
  people: addressee
  incident_date: labelled
UTILITY_BILL:
  date: issued, title, date, unlabelled
  total: bill
  people: any_addressee, heading
  period: any
PAY_SLIP:
  date: pay_date, issued, date, unlabelled
  total: paid_out, net_pay, net
  people: staff, any_addressee, sentences
  period: month
BANK_STATEMENT:
  date: issued, title, date, unlabelled
  people: any_addressee, heading
  period: any
TAX_FORM:
  date: issued, title, date
  people: any_addressee, heading
  period: year
IDENTITY_DOCUMENT:
  date: issued
  people: numbered, unlabelled
  expires: identity
ACCIDENT_CERTIFICATE:
  date: issued, date
  people: sentences
  incident_date: report
LOSS_STATEMENT:
  date: issued, date
  people: sentences
  incident_date: report
MEDICAL_REPORT:
  date: issued, title, date, visit, unlabelled
  people: sentences
  incident_date: labelled
OTHER:
  date: issued, title, date, unlabelled
  total: bill
  people: addressee, sentences
  incident_date: labelled
  expires: labelled
  period: labelled
