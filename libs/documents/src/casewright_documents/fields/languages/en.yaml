# English. Lists are separated by commas. Case, accents, spaces and punctuation do not matter.
# The file is named for the language's code, by which Babel supplies the names of the months.

# Words that tell this language from the others.
common: the, and, of, to, for, your, you, with, from, by, this, is, was, amount, number, payment, invoice, account, thank, cash, tax
months: {sept: 9}
words:
  and: and, &, or, +
  titles: mr, mrs, ms, miss, mx, dr, prof, sir, dame, rev, master, messrs, smt, shri
  suffixes: jr, sr, ii, iii, esq, phd
  particles: al, el, bin, binti, bint, ibn, da, di, do, dos, das, van, ter, ten, binte
  streets: street, st, road, rd, avenue, ave, lane, boulevard, blvd, crescent, square, way, drive,
    close, terrace, highway, parkway, plaza, gardens
  named_after: saint
  firms: ltd, limited, llc, llp, inc, plc, corp, corporation, co, sons, partners, associates,
    motors, garage, holdings, group, foundation, memorial, hospital, clinic, school, college,
    university, solicitors, plumbing, construction, enterprise, enterprises, trading, logistics,
    services, bhd, sdn, pty, autos, repairs, consulting, industries, solutions, technologies,
    transport, industry, systems, engineering, hardware, international, properties, marketing,
    supplies, bakery, stores, diner, cafe, press, cycles, foods, studio, agency, club, association
  doctors: dr, prof
  # Capitalised words that show a phrase to be no person's name.
  not_names: information, info, details, copy, signature, summary, statement, service, centre,
    center, department, dept, office, bank, banking, society, union, trust, energy, water, gas,
    power, electric, electricity, utilities, telecom, mobile, broadband, insurance, assurance,
    mutual, police, county, city, council, authority, agency, company, store, shop, market, hotel,
    restaurant, finance, financial, savings, current, checking, account, card, number, no, id,
    address, unknown, none, other, same, above, walk-in, sale, sales, valued, customer, member, sir,
    madam, team, support, care, relations, benefits, contribution, contributions, history, report,
    form, section, type, status, code, the, of, for, not, yes, male, female, total, date, name,
    phone, email, pay, payslip, invoice, advice, tax, revenue, charges, period, vehicle, motor,
    auto, body, medical, health, street, road, avenue, box, ford, toyota, honda, nissan, volkswagen,
    vauxhall, bmw, audi, renault, peugeot, hyundai, kia, chevrolet, tesla, mazda, volvo, fiat,
    skoda, united, republic, full-time, part-time, monthly, weekly, page, terms, declaration, side,
    front, rear, door, seat, mirror, injured, injury, damage, residential, domestic, standard,
    general, public, self, spouse, child, ref, reference, survey, feedback, receipt, rewards,
    loyalty, discount, parking, notice, initials, use, only, present, verification, authorized,
    authorised, person, pmt, payment, part, schedule, income, grade, class, subaru, jeep, dodge,
    lexus, acura, mitsubishi, suzuki, opel, citroen, dacia, vw, porsche, jaguar, rover, buick,
    chrysler, gmc, spouse's
  weekdays: monday, tuesday, wednesday, thursday, friday, saturday, sunday, mon, tue, tues, wed,
    thu, thur, thurs, fri, sat, sun, am, pm
  # What may stand between a label and its date.
  before_date: on, the, of, at, as, is, was, for, from, and, time, date, dated, about,
    approximately, around, month, covering, covers, hrs, dd, mm, yy, yyyy, between
  on: on, of
  dated: dated, of, on
  until: to, through, thru, until, till, up to, up to and including, to and including, through to
  # What may stand between a label and its sum.
  money: rm, myr, usd, us, gbp, eur, chf, cad, aud, nzd, sgd, inr, rs, aed, in, is, of, the, your,
    this, now, for, amount, amt, sales, sale, incl, including, inclusive, included, inc, with, ksh,
    kes, ngn, zar, hkd, php, thb, idr, rp, sek, nok, dkk, pln, jpy, cny, rmb, estimated, final, all,
    month, week, period, kshs, approx
  # How words start that tell of an incident.
  incident: accident, collision, collided, crash, incident, struck, hit, rear-ended, theft, stolen,
    burglar, broke, damaged, loss, fire, flood, leak, burst, storm, occurred, happened, slipped,
    fell, transpired, took place
  address: court, ct, place, row, hill, grove, park, walk, ln, dr, view, green, rise, mews, flat,
    apt, apartment, suite, house, cottage
  taxes: gst, vat, tax, taxes, sst
  mens_titles: mr, sir, master
  womens_titles: mrs, ms, miss, dame
  generations: jr, sr, ii, iii
  child_of: bin, binti, binte, bint, ibn
  between: between
labels:
  # The longest label wins, so that "total discount" keeps "total" from matching.
  # Dates
  date: date, dt
  date_and_time: date and time, date & time, date time
  issued: issued, issued on, issue date, date of issue, date issued, date of issuance, iss, invoice
    date, date of invoice, inv date, bill date, billing date, date of bill, billed on, receipt date,
    statement date, date of statement, report date, date of report, date reported, reported on,
    reported, report filed, date filed, filed on, date of filing, filing date, date prepared,
    prepared on, prepared, printed, printed on, print date, date printed, estimate date, date of
    estimate, quote date, quotation date, document date, doc date, tax point, transaction date,
    trans date, sale date, date of sale, purchase date, date of purchase, dated, created, created
    on, generated on, produced on, date signed, signed on, signed, letter date, notice date, date of
    notice, certificate date, completed on, date completed, report completed, report taken, date of
    claim, claim date, submitted on, report made, date time report made, date and time reported,
    date time reported, dictated, date of this report, recorded on, record opened, mailed, sent on,
    quoted on, compiled
  # What a document calls itself, as in "Payslip for May" or "Invoice 12 dated 3 May".
  title: invoice, tax invoice, receipt, bill, estimate, quotation, quote, statement, bank statement,
    account statement, statement of account, payslip, pay advice, pay stub, salary slip, wage slip,
    pay statement, salary statement, earnings statement, salary for, pay for, transactions,
    activity, account summary, invoice no, invoice number, inv no, receipt no, estimate no, quote
    no, statement for, payslip for
  pay_date: pay date, payment date, date paid, paid on, pay day, date of payment, check date, cheque
    date, advice date, deposit date, process date, payroll date
  visit: date of service, service date, visit date, date of visit, examination date, date of
    examination, exam date, seen on, examined on, date seen, discharge date, date of discharge,
    discharged, consultation date, date of consultation, encounter date
  incident_date: date of accident, date of the accident, accident date, date of incident, date of
    the incident, incident date, date of loss, loss date, date of collision, date of the collision,
    collision date, date of crash, crash date, date of occurrence, occurrence date, date occurred,
    occurred, occurred on, happened on, date of damage, date of injury, injury date, date of event,
    event date, date of theft, date of offence, offense date, date and time of accident, date and
    time of incident, date and time of loss, date and time of collision, date and time of crash,
    date and time of occurrence, date time of accident, date time of incident, date time of crash,
    date time of collision, date time of loss, date time of occurrence, date of damage loss, date of
    loss or damage, time of accident, time of collision, time of incident, time of crash, accident
    on, accident of, collision on, collision of, incident on, incident of, crash on, when, when did
    it happen, when it happened, when did the accident happen, when did the incident happen, dol,
    date and place, time of occurrence, date of the crash, date of the loss, when it occurred,
    occurrence of offence, took place, happened, sustained on, damage sustained, damaged on, crash
    date time, day of accident, time and date of accident, date of the event
  incident_section: incident, accident, collision, crash, occurrence, the incident, the accident,
    the collision, incident details, accident details, collision details, crash details, loss
    details, incident information, accident information, crash information, loss information,
    details of accident, details of the accident, details of incident, details of the incident,
    details of loss, what happened
  reported: report was, was reported, reported at, reported to, notified, informed, interviewed,
    issued by, reports that, attended the station, came to the station
  place: location, place, scene, where, place of accident, accident location
  expires: expires, expires on, expire, expiry, expiry date, date of expiry, expiration, expiration
    date, date of expiration, exp, exp date, valid until, valid till, valid to, valid thru, valid
    through, valid up to, card expires, expired, expired on, good through, not valid after, ceases
    to be valid, valid not later than, end of validity, validity ends, date of expiry of validity,
    use until, good until, renew by, renew before
  valid: valid, valid from, validity, period of validity, valid period
  birth: date of birth, birth date, dob, born, born on, birthday
  other_date: due date, date due, due on, due by, due, payment due, payment due date, pay by,
    payable by, pay before, delivery date, date of delivery, ship date, shipping date, shipped,
    delivered, order date, date ordered, po date, hire date, date of hire, date hired, start of
    employment, date of joining, joining date, date joined, joined, leaving date, effective date,
    effective, inception date, renewal date, arrival, arrive, arrival date, departure, depart,
    departure date, check in, check out, check in date, check out date, admitted, admission date,
    date of admission, value date, posting date, read date, reading date, resident since, member
    since, customer since, since, rev, revised, revision, version, first registered, first
    registration, registration date, date of registration, completion date, follow up, appointment,
    return by, redeem by, before, year to date, ytd, to date, court date, maturity date
  not_this: next, previous, last, prior, earlier, former, original
  # Periods
  period: period, pay period, payroll period, payment period, statement period, billing period, bill
    period, service period, supply period, period covered, period of statement, billing cycle,
    statement cycle, statement dates, pay dates, service dates, for the period, for period, month,
    pay month, salary month, bill month, billing month, statement month, for the month, for the
    month of, month of, date range, reporting period, earnings period, covering, statement covers,
    bill covers
  period_start: from, from date, date from, start date, period start, period start date, period
    starting, period beginning, period begin, period from, pay period start, pay period from, pay
    period beginning, pay begin date, begin date, beginning, opening date, statement from, first
    day, pay period begin, period begins, period starts
  period_end: to, date to, end date, period end, period end date, period ending, period ended,
    period to, pay period end, pay period ending, pay end date, ending, closing date, statement
    closing date, statement ending, statement to, through, for the period ending, for the period
    ended, last day, period ends
  month_end: month ending, month ended, month end, month to, for the month ending, for the month
    ended
  year_end: year ending, year ended, tax year to, tax year ending, tax year ended, year to
  tax_year: tax year, calendar year, income year, fiscal year, year of assessment, for the year,
    wage and tax statement, income tax return, tax calculation for
  other_period: tax period, policy period, contract period, notice period, holiday year, leave,
    holiday, warranty, promotion, offer, interest rate, rate from, tariff ends, fixed rate
  opening: opening balance, beginning balance, starting balance, start balance, previous balance,
    balance brought forward, brought forward, balance forward, balance bf, balance on, balance at,
    balance as of, balance as at
  closing: closing balance, ending balance, end balance, new balance, final balance, balance carried
    forward, carried forward, balance cf, balance on, balance at, balance as of, balance as at
  # Sums
  to_pay: amount due, amt due, total due, total amount due, total amt due, balance due, total
    balance due, amount payable, amt payable, total payable, total amount payable, total amt
    payable, net payable, payable, to pay, total to pay, amount to pay, left to pay, balance to pay,
    please pay, pay this amount, you owe, amount you owe, amount owed, amount owing, total owing,
    now due, grand total, g total, final total, rounded total, total rounded, round total, total
    after rounding, total after adj, total after adjustment, total after adj incl gst, nett total,
    total nett, total rnd, what do i owe, what you owe, amount to be paid, total to be paid, total
    outstanding, net amount due, now payable, net amount payable
  total_with_tax: total incl, total inc, total including, total includes, total inclusive, total
    inclusive of, total with, total after tax, total sales inclusive, total sales incl, total amount
    incl, total amt incl, total amount inclusive, total amount including, amount incl, amt incl,
    amount including, total gross, gross total, invoice total, total invoice, invoice amount, total
    invoice amount, bill total, total bill, bill amount, order total, estimate total, total
    estimate, estimated total, total estimated cost, total cost of repairs, total repair cost, quote
    total, quotation total, your bill is, comes to, cost incl, cost including, price incl, repair
    cost incl, total including tax, total gst incl, total gst inc, total tax incl, total vat incl,
    total amt with, total sales with, estimate incl, estimate including, quote incl, amt paid incl,
    amount paid incl, bid total, total account balance
  total: total, totals, tot, ttl, total amount, total amt, total sales, total sale, total cost,
    total price, total charges, total charge, total current charges, total new charges, net total,
    net amount, net amt, nett, due, estimated cost, estimated repair cost, amount charged, purchase
    total, sum, takeout total, take out total, takeaway total, eat in total, dine in total, sale
    total, sales total, check total, total sales amount, gross
  subtotal: subtotal, sub ttl, subtotal amount, total excl, total ex, total excluding, total
    exclusive, total before, total sales excluding, total sales excl, total amount excl, total amt
    excl, amount excl, total net, total without, net total, net amount, net, taxable amount, total
    taxable, gross amount, after discount, cost excl, cost before, cost ex
  tax: tax, taxes, vat, gst, sst, hst, pst, cgst, sgst, sales tax, service tax, total tax, tax
    total, total vat, vat total, total gst, gst total, tax amount, vat amount, gst amount, gst amt,
    gst payable, vat payable, tax payable, tax due, total tax amount, total gst amount, total
    included gst, gst included in total, vat included in total
  charge: service charge, serv charge, svc chg, service chg, shipping, delivery, freight, postage,
    tip, gratuity, surcharge
  discount: discount, disc, total discount, total disc, discount total, total item discount,
    deposit, less deposit, deposit paid, voucher, coupon, deductible, excess
  rounding: rounding, rounding adj, rounding adjustment, round adj, round off, rounding amount,
    round amt, rnd, rnd adj, adjustment, adj, total rounding
  tendered: cash, cash tendered, cash tender, tendered, tender, amount tendered, total tendered,
    cash received, received, amount received, total received, paid, amount paid, paid amount, total
    paid, payment, total payment, pay, cash paid, cash payment
  change: change, change due, your change, cash change, change amount, change given
  card: visa, mastercard, master, amex, american express, credit card, debit card, card, card
    payment, debit, eftpos, visa card, master card, e-wallet, paid by card
  tax_summary: gst summary, tax summary, vat summary, gst analysis, vat analysis, tax analysis, vat
    breakdown, tax breakdown
  not_total: total qty, tot qty, total quantity, total items, total item, item total, total no,
    total number, total saving, total savings, total saved, total points, total hours, total units,
    total usage, total kwh, total weight, line total, total parts, parts total, total labour, total
    labor, labour total, labor total, total paint, total materials, page total, past due, minimum
    amount due, minimum payment due, total deductions, total earnings, total payments, net pay ytd,
    ytd net pay, net pay to date, net pay year to date, gross pay, taxable pay, basic pay
  column: description, item, qty, quantity, unit price, price, particulars, details, balance, debit,
    credit, paid in, paid out, money in, money out, withdrawals, deposits, transaction, charges
  paid_out: paid to bank, paid into bank, paid into your account, paid to your account, amount paid,
    amount payable, net payment, bank transfer, amount transferred, total paid, total net payment,
    payment to bank, to bank, paid by bacs, amount credited, credited to your account, paid to your
    bank, paid to your bank account
  net_pay: net pay, nett pay, net salary, net wages, net wage, net earnings, total net pay, take
    home, take home pay, net amount, net payable, net salary payable, net pay this period, net
    check, net income, net remuneration, net earned
  net: net, direct deposit, to pay
  # People
  name: name, names, full name, name and address, name & address, surname and given names, first and
    last name, name and surname, full names
  surname: surname, surnames, last name, family name, ln, name, last
  given: given name, given names, first name, first names, forename, forenames, fn, first name and
    middle initial, first name and initial, other names, forenames or initials, first, christian
    name, names
  person: customer, client, employee, worker, staff member, driver, drivers, patient, account
    holder, account holders, account name, account owner, cardholder, insured, named insured,
    insured person, policyholder, claimant, applicant, owner, registered owner, keeper, registered
    keeper, guest, passenger, tenant, subscriber, taxpayer, buyer, purchaser, bill to, billed to,
    invoice to, invoiced to, sold to, issued to, prepared for, estimate for, quote for, quotation
    for, statement for, payslip for, paid to, pay to the order of, payee, person involved, persons
    involved, involved parties, parties involved, motorist, rider, cyclist, pedestrian, victim,
    complainant, injured person, reporting party, borrower, name of insured, name of driver, name of
    patient, name of employee, name of claimant, name of customer, name of holder, name of
    policyholder, name of owner, name of applicant, name of account holder, examinee, service for,
    card holder, driver name, customer name, employee name, patient name, associate, team member,
    emp name, held by, joint holders, holders, customers, applicants, taxpayers, holder name,
    holder's name, name of the holder, first party, second party, third party, other driver,
    informant, bicyclist, vehicle owner, consumer, bill payer, employee details, customer details,
    in the name of, driver of the van, driver of the car, driver of the other vehicle, colleague
  # These lead to a name only at times.
  maybe_person: to, re, unit, party, parties, attn, attention, operator, resident, student, holder,
    bearer, recipient, vehicle, for, hello, hi
  person_in_sentence: driven by, owned by, ridden by, operated by, belonging to, registered to,
    dear, certify that, certifies that, confirm that, confirms that, advise that
  other_person: employer, company, co, business, firm, seller, vendor, supplier, merchant, store,
    shop, branch, bank, product, plan, tariff, file, user, from, remit to, pay to, payable to,
    payer, officer, reporting officer, investigating officer, constable, sergeant, deputy, trooper,
    witness, witnesses, cashier, server, waiter, salesperson, sales person, staff, clerk, served by,
    doctor, physician, provider, consultant, surgeon, nurse, hospital, clinic, facility, practice,
    estimator, technician, mechanic, repairer, garage, adjuster, agent, broker, insurer, manager,
    supervisor, contact, emergency contact, next of kin, father, mother, guardian, prepared by,
    authorised by, approved by, signed by, preparer, gst, vat, tax, street, school, project, test,
    drug, medication, dr, sgt, pc, ofc, det, inspector, detective, md, signed, sincerely, regards,
    commander, prov, resp prov, referred by, staff name, recorded by, reported to, taken by,
    assessed by, written by, reviewed by, adviser, advisor, director, signatory
  # References
  plate: plate, plates, plate no, plate number, license plate, licence plate, license plate number,
    license plate no, number plate, registration plate, registration mark, vehicle registration,
    vehicle registration number, vehicle registration no, vehicle reg, vehicle reg no, vehicle no,
    vehicle number, car no, car reg, tag no, tag number, vrm, vrn, rego
  registration: registration, registration no, registration number, reg, reg no, reg number, tag
  vin: vin, vin no, vin number, vehicle identification number, chassis, chassis no, chassis number
  vehicle: vehicle, vehicles, veh, car, van, truck, lorry, motorcycle, make, model, mileage,
    odometer, unit, driver
  reference: policy, policy no, policy number, claim no, claim number, claim id, account,
    account no, account number, acct no, a/c no, iban, invoice no, invoice number,
    invoice id, inv no, receipt no, receipt number, bill no, document no, document
    number, doc no, reference, reference no, reference number, ref, ref no, our ref, your ref,
    report no, report number, case no, case number, incident no, incident number, passport no,
    passport number, licence no, licence number, license no, license number, id no, id number, card
    no, card number, dl, dln, lic, customer no, customer number, customer id, customer reference,
    employee no, employee number, employee id, payroll no, payroll number, estimate no, estimate
    number, quote no, patient id, mrn, contract no, member no, member id
  # Known only so that they are not taken for values.
  other: address, phone, telephone, tel, email, fax, sex, gender, age, nationality, place of birth,
    country of birth, authority, signature, class, height, department, job title, position,
    occupation, tax code, sort code, ni number, ssn, time, room, colour, color, year, terms, rate,
    hours, status, type, code, category, page, insurance, weather, notes, supply address, service
    address, ship to, meter readings, suffix, middle name, middle initial, reference range,
    reference interval, ref range, ref interval, relationship to insured, patient relationship to
    insured
  amount: amount, cost, fee, cost to repair
  number: no, number, id
  week_end: week ending, week ended, week end date, w/e
  staff: staff, staff name
  several: account holders, joint holders, holders, customers, applicants, drivers, taxpayers
