# German. See en.yaml for what each part means.
dates: dmy
common: der, und, von, für, mit, bei, ist, ihre, wir, vom, bis, datum, betrag, rechnung, summe, mwst, nr, straße, konto, netto, brutto
months: {jänner: 1, mrz: 3, maerz: 3, mär: 3}
words:
  and: und, u, oder
  titles: herr, herrn, frau, hr, fr, dipl, ing, med, eheleute
  particles: von, vom, zu, zur, der, den
  streets: straße, strasse, str, weg, platz, allee, gasse, ring, damm
  firms: gmbh, ag, kg, ohg, gbr, ug, söhne, stiftung, schule, gymnasium, klinik, autohaus
