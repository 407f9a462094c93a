# German. See en.yaml for what each part means.
dates: dmy
common: der, und, von, für, mit, bei, ist, ihre, wir, vom, bis, datum, betrag, rechnung, summe, mwst, nr, straße, konto, netto, brutto
months: {jänner: 1, mrz: 3, maerz: 3, mär: 3}
words:
  and: und, u, oder
  titles: herr, herrn, frau, hr, fr, dipl, ing, med, eheleute
  particles: von, vom, zu, zur, der, den
  streets: straße, strasse, str, weg, platz, allee, gasse, ring, damm
  firms: gmbh, ag, kg, ohg, gbr, ug, söhne, stiftung, schule, gymnasium, klinik, autohaus, bäckerei,
    verlag, gesellschaft, verein
  doctors: med
  not_names: bank, sparkasse, volksbank, stadtwerke, versicherung, polizei, finanzamt, abteilung,
    angaben, daten, unterschrift, unbekannt, damen, herren, kunde, kundin, girokonto, kontoauszug,
    rechnung, abrechnung, energie, praxis, deutschland, deutsch, seite, postfach, pkw, lkw, ihre,
    ihr
  weekdays: montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag, mo, di, mi, do, fr,
    sa, so, uhr
  before_date: am, vom, von, den, dem, der, per, zum, um, für, und, uhrzeit, zeit, datum, monat,
    gegen, ca, zwischen
  on: am, vom
  dated: vom
  until: bis, bis zum, bis einschließlich
  money: euro, inkl, betrag, von, beträgt, voraussichtliche, voraussichtlicher, geschätzte
  incident: unfall, verkehrsunfall, auffahrunfall, zusammenstoß, kollision, kollidierte, schaden,
    wasserschaden, diebstahl, einbruch, ereignete, beschädigt, gestohlen, fuhr, stieß, prallte
  address: straße, strasse, str, weg, platz, allee, gasse, ring, damm, ufer, markt, siel, hof,
    deich, steig, graben
  taxes: mwst, ust
  mens_titles: herr, herrn
  womens_titles: frau
  between: zwischen
labels:
  date: datum
  date_and_time: datum uhrzeit, datum und uhrzeit, datum zeit, zeit
  issued: rechnungsdatum, belegdatum, ausstellungsdatum, ausgestellt, ausgestellt am, erstellt am,
    erstellungsdatum, auszugsdatum, abrechnungsdatum, angebotsdatum, berichtsdatum, druckdatum,
    gedruckt am, aufgenommen am, bescheiddatum, ort datum, ort und datum, kaufdatum, anzeige vom,
    gemeldet am, datum der anzeige
  title: rechnung, handelsrechnung, quittung, kostenvoranschlag, angebot, kontoauszug, auszug,
    abrechnung, gehaltsabrechnung, lohnabrechnung, entgeltabrechnung, verdienstabrechnung,
    bezügemitteilung, gehaltsnachweis, bezüge, jahresabrechnung, stromrechnung, bescheid, umsätze,
    bericht, arztbericht, befundbericht, rechnung nr, rechnungsnr, rechnungsnummer,
    kreditkartenabrechnung, verbrauchsabrechnung
  pay_date: zahltag, auszahlungsdatum, auszahlung am, zahlungsdatum, überwiesen am, bezahlt am
  visit: untersuchungsdatum, behandlungsdatum, untersucht am, entlassung, entlassungsdatum,
    behandlungstag
  incident_date: unfalltag, unfalldatum, unfallzeit, unfallzeitpunkt, schadentag, schadenstag,
    schadendatum, schadensdatum, schadenzeitpunkt, schadenszeitpunkt, tatzeit, tattag,
    ereignisdatum, ereigniszeit, tag des unfalls, datum des unfalls, zeitpunkt des unfalls, datum
    des schadens, tag des schadens, unfall vom, unfall am, verkehrsunfall vom, verkehrsunfall am,
    schaden vom, unfallschaden vom, wann
  incident_section: unfall, unfalldaten, angaben zum unfall, angaben zum schaden, schadenereignis,
    unfallhergang
  reported: gemeldet, angezeigt, erschien
  place: ort, unfallort, schadenort, tatort, unfallstelle, örtlichkeit
  expires: gültig bis, ablaufdatum, gültig bis zum, ablauf der gültigkeit
  valid: gültig, gültig vom, gültig von, gültig ab, gültigkeit
  birth: geburtsdatum, geburtstag, geboren, geboren am, geb, geb am, tag der geburt
  other_date: fällig, fällig am, fälligkeit, fälligkeitsdatum, zahlbar bis, zahlungsziel,
    lieferdatum, leistungsdatum, bestelldatum, auftragsdatum, bestellung vom, eintritt,
    eintrittsdatum, austritt, erstzulassung, anreise, abreise, aufnahme, wertstellung, valuta,
    buchungstag, seit, ablesedatum
  not_this: nächste, nächster, letzte, letzter, vorherige, vorheriger
  period: zeitraum, abrechnungszeitraum, abrechnungsmonat, monat, lohnmonat, leistungszeitraum,
    lieferzeitraum, verbrauchszeitraum, auszugszeitraum, abrechnungsperiode, lohnperiode, für den
    monat, für die zeit, für den zeitraum, bezugsperiode, bescheinigungszeitraum
  period_start: von, vom, beginn
  period_end: bis, ende
  tax_year: steuerjahr, veranlagungszeitraum, veranlagungsjahr, kalenderjahr, bescheid für,
    einkommensteuerbescheid, lohnsteuerbescheinigung, einkommensteuererklärung, jahr
  other_period: vertragslaufzeit, urlaub, vorjahr, vorjahreszeitraum
  opening: alter kontostand, alter saldo, anfangssaldo, anfangsbestand, saldovortrag, kontostand am,
    kontostand vom, saldo per, saldo am, alter kontostand vom, alter kontostand am
  closing: neuer kontostand, neuer saldo, endsaldo, schlusssaldo, endbestand, kontostand am,
    kontostand vom, saldo per, saldo am, neuer kontostand vom, neuer kontostand am
  to_pay: zu zahlen, zu zahlender betrag, noch zu zahlen, zahlbetrag, fälliger betrag, endbetrag,
    endsumme, restbetrag, nachzahlung, offener betrag, restforderung, forderung, zu bezahlen
  total_with_tax: rechnungsbetrag, rechnungssumme, gesamtbetrag, bruttobetrag, bruttosumme, summe
    brutto, gesamt brutto, gesamtbetrag brutto, gesamtsumme brutto, summe inkl, gesamt inkl,
    gesamtbetrag inkl, gesamtsumme inkl, reparaturkosten brutto, reparaturkosten inkl,
    reparaturkosten mit, angebotssumme
  total: summe, gesamt, gesamtsumme, gesamtpreis, gesamtkosten, brutto, reparaturkosten, insgesamt
  subtotal: zwischensumme, netto, nettobetrag, nettosumme, summe netto, gesamt netto, gesamtbetrag
    netto, gesamtsumme netto, reparaturkosten netto, reparaturkosten ohne, warenwert, summe ohne,
    rechnungssumme ohne, angebotssumme netto
  tax: mwst, ust, mehrwertsteuer, umsatzsteuer, steuerbetrag, summe mwst
  charge: versand, versandkosten, trinkgeld
  discount: rabatt, nachlass, anzahlung, abschläge, geleistete abschläge
  rounding: rundung
  tendered: bar, gegeben, gegeben bar, barzahlung, bezahlt
  change: rückgeld, zurück, wechselgeld
  card: kartenzahlung, ec karte, girocard, karte
  column: bezeichnung, beschreibung, menge, anzahl, einzelpreis, pos, verwendungszweck,
    buchungstext, vorgang, soll, haben
  paid_out: auszahlungsbetrag, auszahlung, überweisungsbetrag, überweisung, zahlbetrag
  net_pay: nettoverdienst, nettolohn, nettogehalt, nettoentgelt, nettobezug, gesetzliches netto
  net: netto
  name: name vorname, vorname name, vor und nachname, vor und zuname, name und vorname, name und
    anschrift, namen vornamen
  surname: nachname, familienname, zuname
  given: vorname, vornamen
  person: kunde, kundin, kundenname, auftraggeber, auftraggeberin, käufer, rechnungsempfänger,
    leistungsempfänger, rechnung an, rechnungsadresse, mitarbeiter, mitarbeiterin, arbeitnehmer,
    arbeitnehmerin, kontoinhaber, kontoinhaberin, patientin, versicherungsnehmer,
    versicherungsnehmerin, versicherter, versicherte, fahrer, fahrerin, fahrzeugführer,
    fahrzeugführerin, lenker, halter, halterin, fahrzeughalter, beteiligter, beteiligte,
    unfallbeteiligter, unfallbeteiligte, geschädigter, geschädigte, unfallgegner, antragsteller,
    antragstellerin, steuerpflichtiger, steuerpflichtige, gast, mieter, vertragspartner,
    dienstnehmer, dienstnehmerin, nutzer, radfahrer, radfahrerin, fußgänger, beifahrer, eigentümer,
    anspruchsteller, anspruchstellerin, beschäftigter, beschäftigte, inhaber des kontos,
    anschlussinhaber, eigentümerin, name des fahrers, name des halters, name des kunden, name des
    mitarbeiters, name des kontoinhabers, name des patienten, name des versicherten
  person_in_sentence: gefahren von, geführt von, gelenkt von, sehr geehrter, sehr geehrte, guten
    tag
  other_person: arbeitgeber, firma, verkäufer, lieferant, zeuge, zeugin, zeugen, beamter, beamtin,
    sachbearbeiter, sachbearbeiterin, bearbeiter, ansprechpartner, ansprechpartnerin, berater, arzt,
    ärztin, geschäftsführer, kassierer, bediente, werkstatt, gutachter, versicherer, aufgenommen
    durch, aufgenommen von
  plate: kennzeichen, amtliches kennzeichen, amtl kennzeichen, kfz kennzeichen, kennz,
    kontrollschild
  vin: fin, fahrgestellnummer, fahrgestellnr, fahrzeugidentifikationsnummer, fahrzeug
    identifizierungsnummer
  vehicle: fahrzeug, pkw, lkw, kfz, wagen, motorrad
  reference: rechnungsnummer, rechnungsnr, rechnung nr, belegnummer, belegnr, kundennummer,
    kundennr, kontonummer, kontonr, konto, versicherungsnummer, versicherungsschein,
    versicherungsscheinnummer, versicherungsschein nr, schadennummer, schadennr, aktenzeichen, az,
    vorgangsnummer, personalnummer, personalnr, pers nr, vertragsnummer, vertragskonto,
    ausweisnummer, passnummer, pass nr, steuernummer, angebotsnummer
  other: anschrift, adresse, straße, wohnort, telefon, geburtsort, geburtsname, staatsangehörigkeit,
    geschlecht, behörde, steuerklasse, krankenkasse, uhrzeit, wohnhaft
  maybe_person: fahrzeug, für, an, hallo
  amount: betrag, kosten
  number: nr, nummer
