# Whole documents, written for these tests, and what each must give. `none`: the field is absent.
# `people` are all whom it is about, as a case would name them. `period` is its first and last day.
PAY_SLIP:
  - people: [Tomasz Wieczorek]
    period: 2025-09-01 2025-09-30
    date: 2025-09-26
    total: 2104.37
    text: |
      Fenwick Tooling Ltd
      Ref.  Employee Name  Process Date  N.I. Number
      214  Mr. T Wieczorek  26/09/2025  QQ123456C
      Payments  Units  Rate  Amount  Deductions  Amount
      Salary  1.00  2650.00  2650.00  PAYE Tax  320.40
      Tax Period: 6  Payment Period: Monthly  Payment Method: BACS
      Month: Sep-25
      Net Pay  2104.37
  - people: [Dolores Quill]
    period: 2025-10-06 2025-10-19
    date: 2025-10-24
    total: 1412.08
    text: |
      Brightwater Dental LLC  Earnings Statement
      88 Canal St, Tampa, FL 33602
      Period Beginning:  10/06/2025
      Period Ending:  10/19/2025
      Pay Date:  10/24/2025
      QUILL, DOLORES M
      19 Heron Ct
      Gross Pay  $1,840.00  38,640.00
      Net Pay  $1,412.08
  - people: [Chidi Okonjo]
    period: 2025-08-01 2025-08-31
    total: 2210.00
    text: |
      NORTHGATE CARE
      Statement of earnings - August 2025
      Staff name  Okonjo, Chidi  Staff no.  5521
      Line manager  Sarah Wells
      Basic  2,900.00
      Deductions  690.00
      Paid to your bank  2,210.00
  - people: [Wiebke Tjarks]
    period: 2025-11-01 2025-11-30
    total: 2233.10
    text: |
      Abrechnung der Brutto/Netto-Bezüge  für November 2025  27.11.2025  Blatt 1
      Personal-Nr.  Geburtsdatum  StKl  Eintritt
      00417  140388  1  010419
      Deichbau Nord GmbH · Hafenstr. 2 · 26721 Emden
      Wiebke Tjarks
      Am Siel 8
      26723 Emden
      Gesamt-Brutto  3.480,00
      Auszahlungsbetrag
      2.233,10
  - people: [Maëlle Le Goff]
    period: 2025-07-01 2025-07-31
    date: 2025-07-31
    total: 1876.42
    text: |
      BULLETIN DE PAIE
      Période du 01/07/25 au 31/07/25
      Paiement le 31/07/25 par virement
      Conserverie du Port SAS  Mme LE GOFF Maëlle
      4 quai Neuf  17 rue des Ajoncs
      29900 Concarneau  29000 Quimper
      NET A PAYER AVANT IMPOT SUR LE REVENU  1 950,10
      Net payé en euros  1 876,42
  - people: [Iñaki Etxeberria Sanz]
    period: 2025-03-01 2025-03-31
    total: 1544.90
    text: |
      EMPRESA  DOMICILIO  Nº INS. S.S.
      Forjas del Norte SL  Pol. Ugaldeguren 3  48/1234567
      TRABAJADOR/A  CATEGORIA  ANTIGUEDAD  D.N.I.
      ETXEBERRIA SANZ, IÑAKI  OFICIAL 1  12 ABR 18  12345678Z
      PERIODO  TOT. DIAS
      MENS 01 MAR 25 a 31 MAR 25  30
      LIQUIDO A PERCIBIR
      1.544,90
  - people: [Ravi Menon]
    period: 2025-12-01 2025-12-31
    text: |
      Kestrel Systems
      Wage slip 12/2025
      Paid to: R. Menon
      Year to date 06/04/2025 - 31/12/2025
      Gross 4,000.00
  - people: [Hollis Vane]
    period: 2025-10-01 2025-10-31
    date: 2025-10-30
    text: |
      Remittance of salary
      This is to advise that Hollis Vane was paid on 30 October 2025
      for work done between 1 October 2025 and 31 October 2025.
      Gross 3,000.00
  - people: [Anouk Perrin]
    period: 2025-02-01 2025-02-28
    text: |
      Décompte de salaire février 2025
      Collaboratrice : Anouk Perrin
      Salaire brut  5'200.00
  - people: [Gwen Pryce]
    period: 2025-10-13 2025-10-19
    text: |
      Payslip
      Employee: Gwen Pryce
      Week ending: 19/10/2025
      Net pay  £412.00
  - people: [Yewande Sowole]
    period: 2026-03-01 2026-03-31
    date: 2026-03-27
    total: 1980.44
    text: |
      Pay advice
      Harbour Foods plc
      Colleague  Yewande Sowole
      Pay month  Mar 2026
      Paid  27 Mar 2026
      Take-home  1,980.44
  - people: [Knut Ohlsen]
    period: 2026-01-01 2026-01-31
    total: 2011.00
    text: |
      Entgeltnachweis
      Name, Vorname  Pers.-Nr.  Abrechnungsmonat
      Ohlsen, Knut  4471  01.2026
      Auszahlung  2.011,00 EUR
  - people: [Zofia Mrozek]
    period: 2026-02-01 2026-02-28
    date: 2026-02-27
    text: |
      SALARY STATEMENT
      Zofia Mrozek  Payroll no 88
      February 2026
      Date of payment  27.02.2026
      Gross 3,000.00
  - people: [Bertil Sandqvist]
    period: 2026-04-01 2026-04-30
    text: |
      Wage statement for Bertil Sandqvist
      Earnings for April 2026
      Gross 3,000.00
  - people: [Itziar Goñi]
    period: 2026-05-01 2026-05-31
    text: |
      RECIBO INDIVIDUAL JUSTIFICATIVO DEL PAGO DE SALARIOS
      Empresa: Luis Ferrer SL  Trabajador/a: Itziar Goñi
      Periodo de liquidación: del 1 de mayo al 31 de mayo de 2026  Total días 31
BANK_STATEMENT:
  - people: [Oluwaseun Adeyemi, Folake Adeyemi]
    period: 2025-08-05 2025-09-04
    text: |
      Wharf Bank  Your Statement
      Mr O Adeyemi & Mrs F Adeyemi
      3 Lark Rise
      Leeds LS4 2AB
      5 August to 4 September 2025
      Date  Payment type and details  Paid out  Paid in  Balance
      04 Aug 25  BALANCE BROUGHT FORWARD  910.00
      07 Aug 25  BP Peter Marsh rent  600.00  310.00
  - people: [Kendra Yoon]
    period: 2024-12-14 2025-01-15
    text: |
      Prairie Credit Union
      December 14, 2024 through January 15, 2025
      Primary Account: 000123456
      KENDRA S YOON
      410 W ELM ST APT 2
      OMAHA NE 68102
      Beginning Balance  $1,000.00
  - people: [Heiko Brandt, Silke Brandt]
    period: 2025-10-01 2025-10-31
    text: |
      Sparkasse Mittelland
      Heiko und Silke Brandt
      Birkenweg 7
      30159 Hannover
      Kontoauszug 10/2025
      Kontostand am 30.09.2025, Auszug Nr. 9  1.200,00
      02.10.2025  Miete Oktober  -800,00
      Kontostand am 31.10.2025 um 20:03 Uhr  400,00
  - people: [Yann Kerbrat]
    period: 2025-09-01 2025-09-30
    text: |
      Banque de l'Ouest
      RELEVÉ DE COMPTE N° 9
      M. KERBRAT YANN
      2 RUE DU PHARE
      29200 BREST
      Votre conseiller : Paul Martin
      SOLDE CREDITEUR AU 31.08.2025  310,00
      05.09  PRLV EDF  60,00
      SOLDE CREDITEUR AU 30.09.2025  250,00
  - people: [Nuria Soler Pons, Jordi Mas Vila]
    period: 2025-06-01 2025-06-30
    text: |
      Banco Levante
      EXTRACTO DE JUNIO 2025
      Titulares: NURIA SOLER PONS / JORDI MAS VILA
      Fecha  Concepto  Importe  Saldo
      02/06/2025  Recibo luz  -40,00  960,00
  - people: [Imran Qureshi]
    period: 2025-07-01 2025-09-30
    text: |
      Account statement
      Customer  Imran Qureshi
      Showing transactions between 01/07/2025 and 30/09/2025
      Date  Description  Amount
      03/07/2025  Coffee  3.20
  - people: [Tove Lind, Arne Lind]
    period: 2025-05-01 2025-05-31
    text: |
      Current account
      Account holders
      Tove Lind
      Arne Lind
      First day  Last day  Sort code
      2025-05-01  2025-05-31  11-22-33
  - people: [Bea Novak]
    period: 2025-03-01 2025-05-31
    text: |
      Statement of account
      Held by: Bea Novak
      From 1 March 2025 up to and including 31 May 2025
      Interest rate from 1 April 2025 to 30 April 2025: 2%
  - people: [Cora Finch]
    period: 2025-01-01 2025-03-31
    text: |
      Savings statement
      Name: Cora Finch
      Period: Q1 2025
  - people: [Lior Katz]
    period: 2025-04-01 2025-06-30
    text: |
      Statement
      Account holder: Lior Katz
      Period: 1 April 2025 to 30 April 2025
      Closing balance 10.00
      Period: 1 May 2025 to 31 May 2025
      Closing balance 20.00
      Period: 1 June 2025 to 30 June 2025
      Closing balance 30.00
  - people: [Thandeka Zulu]
    period: 2026-01-01 2026-03-31
    text: |
      Ridge Bank
      Statement no. 14
      Thandeka Zulu  Account 1234 5678
      1 Jan 2026 – 31 Mar 2026
      03 Jan  Transfer to Peter Marsh  20.00
  - people: [Aurel Popa]
    period: 2026-02-01 2026-02-28
    text: |
      Kontoauszug Nr. 2/2026
      Kontoinhaber/in  Aurel Popa
      Buchungen vom 01.02. bis 28.02.2026
  - people: [Sixtine Aubert]
    period: 2026-03-06 2026-04-05
    text: |
      Relevé de vos comptes
      Mlle Sixtine Aubert
      du 06 mars 2026 au 05 avril 2026
      Ancien solde au 05/03/2026  10,00
  - people: [Wes Harlan]
    period: 2026-03-01 2026-04-01
    text: |
      Statement
      Account holder: Wes Harlan
      Statement period: 01/03/2026 to 01/04/2026
      Sort code 11-22-33
  - people: [Wes Harlan]
    period: 2026-05-01 2026-05-31
    text: |
      Monthly statement
      Prepared for Wes Harlan
      Opening date  Closing date  Next statement
      1 May 2026  31 May 2026  30 June 2026
  - people: [Wes Harlan]
    period: 2026-05-01 2026-05-31
    date: 2026-06-02
    text: |
      Statement issued 2 June 2026
      Customer name  Wes Harlan
      This statement covers the period starting 1 May 2026 and ending 31 May 2026.
  - people: [Wes Harlan]
    period: 2026-05-01 2026-05-31
    text: |
      Statement
      Name  Wes Harlan
      Period
      1 May 2026 to
      31 May 2026
UTILITY_BILL:
  - people: [Siobhan Devlin]
    date: 2025-10-14
    period: 2025-09-12 2025-10-11
    total: 96.40
    text: |
      Tern Energy
      Ms Siobhan Devlin  Your account number: A-77120
      9 Quay Road  Bill date: 14th Oct. 2025
      Your energy account
      12th Sept. 2025 - 11th Oct. 2025
      Your tariff ends on 30 March 2026
      Electricity  £58.10
      Total charges for this bill  £96.40
  - people: [Marcus Odell]
    date: 2025-11-03
    period: 2025-09-29 2025-10-29
    total: 142.77
    text: |
      City Water  Dayton, OH 45402
      ACCOUNT NAME  BILL DATE  DUE DATE
      MARCUS ODELL  11/03/25  11/24/25
      Service from 09/29/25 to 10/29/25
      Previous balance  120.00
      Payment received  -120.00
      TOTAL AMOUNT DUE BY 11/24/25  $142.77
  - people: [Özlem Aydın]
    date: 2025-02-10
    period: 2024-02-01 2025-01-31
    total: 84.20
    text: |
      Stadtwerke Auental
      Frau  Auental, 10. Februar 2025
      Özlem Aydın
      Ringstraße 3
      Ihre Stromrechnung für die Zeit vom 01.02.2024 bis 31.01.2025
      Gesamtkosten  984,20 €
      Abzüglich Ihrer Zahlungen  900,00 €
      Nachzahlung  84,20 €
  - people: [Thibault Roussel]
    date: 2025-06-05
    total: 71.35
    text: |
      Énergie du Sud
      ROUSSEL THIBAULT
      8 ALLEE DES PINS
      13008 MARSEILLE
      Facture du 05/06/2025
      Facture TTC  71,35 €
      Prochaine facture vers le 05/08/2025
  - people: [Amparo Gil Ros]
    date: 2025-04-08
    period: 2025-03-03 2025-04-02
    total: 63.18
    text: |
      DATOS DE LA FACTURA
      IMPORTE FACTURA: 63,18 €
      Fecha emisión factura: 08/04/2025
      Periodo de facturación: del 03/03/2025 a 02/04/2025 (30 días)
      Titular del contrato: AMPARO GIL ROS
  - people: [Ngozi Eze]
    date: 2026-03-09
    total: 61.20
    text: |
      Clearbrook Water
      Supply to: Ngozi Eze, 4 Fen Drove, Ely
      Issue date 09-Mar-2026  Next bill 09-Jun-2026
      Amount to be collected  £61.20
  - people: [Benedikt Auer]
    date: 2026-01-15
    text: |
      Gasrechnung
      Benedikt Auer  Rechnungsdatum  Kundennummer
      Im Winkel 3  15.01.2026  77120
      79098 Freiburg
  - people: [Ximena Paz]
    date: 2026-02-03
    total: 40.10
    text: |
      Factura de agua
      Datos del titular
      Ximena Paz
      Emitida: 3 de febrero de 2026
      TOTAL A PAGAR  40,10 €
IDENTITY_DOCUMENT:
  - people: [Priya Nair]
    expires: 2021-05-02
    text: |
      NATIONAL IDENTITY CARD
      Family name  NAIR
      Given name  PRIYA
      Born  3 May 1990
      Valid  3 May 2011 – 2 May 2021
  - people: [Colm Reilly]
    expires: 2024-03-09
    text: |
      DRIVING LICENCE
      1. REILLY
      2. MR COLM PATRICK
      3. 11.06.1975 IRELAND
      4a. 10.03.2014  4c. DVLA
      4b. 09.03.2024
      9.  10.  11.
      B  19.01.13  10.06.45
  - people: [Dana Whitlock]
    expires: 2023-08-07
    text: |
      OHIO DRIVER LICENSE
      4d NO TX123456  4b EXP 08-07-2023
      1 WHITLOCK
      2 DANA RAE
      3 DOB 08-07-1985  4a ISS 07-30-2019
  - people: [Jörg Weiß]
    expires: 2022-10-31
    text: |
      BUNDESREPUBLIK DEUTSCHLAND  PERSONALAUSWEIS
      [a] Name/Surname/Nom
      [b] Geburtsname/Name at birth/Nom de naissance
      [a] WEIß
      Vornamen/Given names/Prénoms
      JÖRG
      Geburtsdatum/Date of birth/Date de naissance
      12.08.1964
      Gültig bis/Date of expiry/Date d'expiration
      31.10.2022  938568
  - people: [Élodie Garnier]
    expires: 2030-02-11
    text: |
      CARTE NATIONALE D'IDENTITÉ / IDENTITY CARD
      NOM / Surname
      GARNIER
      Prénoms / Given names
      Élodie, Marie, Anne
      N° DU DOCUMENT / Document No.  DATE D'EXPIR. / Expiry date
      X4RTBPFW4  11 02 2030
  - people: [Noor Haddad]
    expires: 2024-06-30
    text: |
      RESIDENCE PERMIT
      Name
      HADDAD
      Noor
      This permit ceases to be valid on 30 June 2024.
  - people: [Ewan Muir]
    expires: 2020-01-14
    text: |
      PASSPORT
      Holder  Ewan Muir
      Date of issue / expiry  15 JAN 2010 / 14 JAN 2020
  - people: [Ewan Muir]
    expires: 2020-01-31
    text: |
      IDENTITY CARD
      Name: Ewan Muir
      Issued 02/2010  Expires 01/2020
  - people: [Rocío Vega Luna]
    expires: 2019-11-20
    text: |
      DOCUMENTO NACIONAL DE IDENTIDAD
      PRIMER APELLIDO
      VEGA
      SEGUNDO APELLIDO
      LUNA
      NOMBRE
      ROCÍO
      FECHA DE NACIMIENTO
      04 04 1970
      VÁLIDO HASTA
      20 11 2019
  - people: [Ewan Muir]
    expires: 2022-03-01
    text: |
      Identity card
      Name: Ewan Muir
      Date of birth: 4 July 1981
      Valid from: 2 March 2012
      Until: 1 March 2022
  - people: [Ewan Muir]
    expires: 2022-03-01
    text: |
      Passport
      Surname: MUIR  Given names: EWAN
      Date of issue  Date of expiry
      02MAR2012  01MAR2022
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      PASSPORT
      Surname (1)
      VERMEER
      Given names (2)
      ILSE
      Date of issue (7)  Date of expiry (9)
      19 SEP 13  18 SEP 23
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      Identity card
      VERMEER, Ilse
      DOB 1980-02-01  ISS 2013-09-19  EXP 2023-09-18
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      National ID
      Full name: Ilse Vermeer
      Issued on 19 September 2013 and valid for ten years, until 18 September 2023
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      FÜHRERSCHEIN
      1. Vermeer
      2. Ilse
      3. 01.02.80 Kleve
      4a. 19.09.13  4c. Kreis Kleve
      4b. 18.09.23
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      Permis de séjour
      Nom : Vermeer  Prénom : Ilse
      Valable du 19/09/2013 au 18/09/2023
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      Driver licence
      Licence holder: Ilse Vermeer
      Not valid before 19 Sep 2013
      Renew by 18 Sep 2023
  - people: [Ilse Vermeer]
    expires: 2023-09-18
    text: |
      Passport
      Name: Ilse Vermeer
      Expiry (DD/MM/YYYY): 18/09/2023
      Issue: 19/09/2013
ACCIDENT_CERTIFICATE:
  - people: [Lamar Tibbs, Joy Ostrow]
    incident_date: 2025-03-14
    text: |
      TRAFFIC CRASH REPORT  Local report no. 25-0031
      Crash Date/Time  Date Reported  County
      03/14/2025 17:40  03/15/2025  Lake
      UNIT 1  Name (Last, First, Middle)
      TIBBS, LAMAR J
      UNIT 2  Name (Last, First, Middle)
      OSTROW, JOY
      Officer's name: Ray Kolb
  - people: [Sunniva Aas, Declan Foy]
    incident_date: 2025-06-07
    text: |
      Westshire Constabulary
      12 June 2025
      Our records show that officers attended Mill Lane at 08:15 hours on
      Saturday 7th June 2025, where a Skoda driven by Sunniva Aas had been hit
      by a van. The driver of the van, Declan Foy, was not hurt.
      PC 411 Alan Reed
  - people: [Malte Oltmann, Ayse Demir]
    incident_date: 2025-01-21
    text: |
      Polizeiinspektion Aurich  Aurich, 23.01.2025
      Unfallmitteilung
      Unfallzeit (Datum, Uhrzeit): Di., 21.01.2025, 07:50 Uhr
      Beteiligter 01: Oltmann, Malte, geb. 02.02.1990
      Beteiligte 02: Demir, Ayse, geb. 09.09.1985
      Aufgenommen durch: POK Jens Harms
  - people: [Gaspard Noël]
    incident_date: 2025-04-18
    text: |
      PROCÈS-VERBAL
      L'an deux mille vingt-cinq, le 20 avril 2025, nous, brigadier Luc Petit, entendons
      Monsieur Gaspard NOËL, né le 3 mars 1979, qui déclare :
      Les faits se sont produits le vendredi 18 avril 2025 vers 18h30.
  - people: [Unai Ortiz Bravo]
    incident_date: 2025-02-09
    text: |
      POLICÍA LOCAL  ATESTADO Nº 88/25
      En Logroño, a 11 de febrero de 2025
      Día y hora: 09/02/2025 a las 21:10
      Lugar: Gran Vía 12
      Conductor del vehículo A: D. Unai Ortiz Bravo
  - people: [Keiko Arai]
    incident_date: 2025-05-03
    text: |
      Collision record
      Record opened  9 May 2025 10:12
      Took place  3 May 2025
      First party  Keiko Arai
      Recorded by  Paul Ray
  - people: [Bo Lindgren, Efua Mensah]
    incident_date: 2026-04-02
    text: |
      Road traffic collision report
      Compiled 6 April 2026
      Occurred at 14:20 on 2 April 2026
      Vehicle A  Ford Ka, AB12 CDE, driver Bo Lindgren
      Vehicle B  Kia Rio, XY65 ZZT, driver Efua Mensah
  - people: [Bo Lindgren, Efua Mensah]
    incident_date: 2026-04-02
    text: |
      Certificate of accident
      We certify that on 2 April 2026 a collision took place between the cars of
      Bo Lindgren (AB12 CDE) and Efua Mensah (XY65 ZZT).
      Issued 6 April 2026
  - people: [Bo Lindgren, Efua Mensah]
    incident_date: 2026-04-02
    text: |
      Incident report
      Incident date/time  02-Apr-2026 14:20
      Persons involved
      1. Bo Lindgren, driver
      2. Efua Mensah, passenger
  - people: [Anselme Riou]
    incident_date: 2026-04-02
    text: |
      Constat de police
      Date du constat : 06/04/2026
      Date et lieu de l'accident : 02/04/2026, Rennes
      Conducteur A : RIOU Anselme
  - people: [Edzard Poppen]
    incident_date: 2026-04-02
    text: |
      Verkehrsunfallanzeige
      Unfalltag/-zeit  02.04.2026 / 14:20
      Name des Fahrers: Edzard Poppen
REPAIR_ESTIMATE:
  - people: [Bronwyn Teague]
    date: 2025-05-12
    total: 1416.00
    incident_date: 2025-05-03
    text: |
      Arch Bodyworks
      Estimate 5512  12/05/2025
      Vehicle owner: Bronwyn Teague
      Damage sustained on 3 May 2025
      Valid until 11/06/2025
      Parts  780.00
      Labour  400.00
      VAT  236.00
      Estimate incl. VAT  £1,416.00
  - people: [Ottmar Fink]
    date: 2025-03-04
    total: 2380.00
    text: |
      Kostenvoranschlag Nr. 118 vom 4. März 2025
      Fahrzeughalter/in: Fink, Ottmar
      Reparaturkosten ohne MwSt.  2.000,00
      MwSt. 19 %  380,00
      Reparaturkosten mit MwSt.  2.380,00
  - people: [Efua Mensah]
    date: 2026-04-09
    total: 912.00
    text: |
      Repair quotation
      Quoted on 9 April 2026
      Quoted to: Efua Mensah
      Net  760.00
      VAT 20%  152.00
      Gross  912.00
  - people: [Efua Mensah]
    total: 912.00
    text: |
      Body shop estimate
      Customer details  Vehicle details
      Efua Mensah  Kia Rio
      Sum of repairs  £912.00
  - people: [Anselme Riou]
    date: 2026-04-09
    total: 1200.00
    text: |
      DEVIS N° 44 du 09/04/2026
      À l'attention de : Anselme Riou
      Total H.T.  1 000,00 €
      Total T.T.C.  1 200,00 €
TAX_FORM:
  - people: [Alton Reyes]
    period: 2024-01-01 2024-12-31
    text: |
      b Employer identification number  1 Wages, tips
      12-3456789  48,000.00
      c Employer's name, address, and ZIP code
      Martin Lowe Inc
      e Employee's first name and initial  Last name
      Alton J  Reyes
      Form W-2  Wage and Tax Statement  2024
  - people: [Fern Ashby]
    period: 2024-04-06 2025-04-05
    text: |
      P60 End of Year Certificate
      Tax year to 5 April  2025
      Employee's details
      Surname  ASHBY
      Forenames or initials  FERN
  - people: [Basile Morin]
    period: 2024-01-01 2024-12-31
    text: |
      AVIS D'IMPÔT 2025
      Impôt sur les revenus de 2024
      Déclarant 1 - Nom de naissance : MORIN BASILE
      Date d'établissement : 08/07/2025
  - people: [Gesa Harms]
    period: 2024-01-01 2024-12-31
    text: |
      Ausdruck der elektronischen Lohnsteuerbescheinigung für 2024
      Frau Gesa Harms
      Deichweg 1
      1. Bescheinigungszeitraum  01.01. - 31.12.
  - people: [Ximena Paz]
    period: 2025-01-01 2025-12-31
    text: |
      Certificado de retenciones e ingresos a cuenta del IRPF
      Datos correspondientes al ejercicio 2025
      Datos del perceptor
      NIF  Apellidos y nombre
      12345678Z  PAZ, XIMENA
  - people: [Wes Harlan]
    period: 2025-01-01 2025-12-31
    text: |
      Form 1040  U.S. Individual Income Tax Return  2025
      Your first name and middle initial  Last name
      Wes  Harlan
