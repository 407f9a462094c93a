# English. Lists are separated by commas. Case, accents, spaces and punctuation do not matter.
# The file is named for the language's code, by which Babel supplies the names of the months.

# Words that tell this language from the others.
common: the, and, of, to, for, your, you, with, from, by, this, is, was, amount, number, payment, invoice, account, thank, cash, tax
months: {sept: 9}
words:
  and: and, &, or
  titles: mr, mrs, ms, miss, mx, dr, prof, sir, dame, rev, master, messrs
  suffixes: jr, sr, ii, iii, esq, phd
  particles: al, el, bin, binti, bint, ibn, da, di, do, dos, das, van, ter, ten
  streets: street, st, road, rd, avenue, ave, lane, boulevard, blvd, crescent, square, way, drive, close, terrace, highway, parkway, plaza, gardens
  named_after: saint
  firms: ltd, limited, llc, llp, inc, plc, corp, corporation, co, sons, partners, associates, motors, garage, holdings, group, foundation, memorial, hospital, clinic, school, college, university, solicitors, plumbing, construction, enterprise, enterprises, trading, logistics, services, bhd, sdn, pty, autos, repairs, consulting, industries, solutions, technologies
labels:
  surname: surname, surnames, last name, family name, ln
  given: given name, given names, first name, first names, forename, forenames, fn
  person: name, customer, employee, driver, patient, account holder, insured, claimant, owner, dear, to, for, by, unit, vehicle, date, address
