"""Each layout gives exactly the values listed. None says that a field must be absent."""

import pytest

from casewright_contracts.documents import Page
from casewright_documents.fields import read_fields
from casewright_documents.model import OwnField

pytestmark = pytest.mark.quick


def read(text, type, scanned=False, **options):
    page = Page(number=3, text=text, ocr_confidence=0.9 if scanned else None)
    fields = read_fields([page], type, **options)
    assert all(f.page == 3 and f.quote and f.quote in text for f in fields.values())
    return {name: field.value for name, field in fields.items()}


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Subtotal  100.00\nVAT 20%  20.00\nTotal  120.00", "120.00"),
        ("Total  120.00\nDeposit paid  50.00\nBalance due  £70.00", "70.00"),
        ("Total  120.00\nPaid  120.00\nBalance due  0.00", "120.00"),
        ("Total  100.00\nSales tax  8.00\nTotal  108.00", "108.00"),
        ("Total  100.00  20.00  120.00", "120.00"),
        ("Total incl. 6% GST  48.16\nRounding  -0.01\nTotal  48.15", "48.15"),
        ("Grand total  9.98\nRounding  0.02\n10.00\nCash  20.00\nChange  10.00", "10.00"),
        ("Total  5.30\nGST Summary  Amount  Tax\nSR  5.00  0.30\nTotal  5.00  0.30", "5.30"),
        ("Total qty  3.00\nTotal savings  1.20\nTOTAL  14.00", "14.00"),
        ("Tea  7.50\nT#@al  7.50\nCash  10.00\nChange  2.50", "7.50"),
        ("Account  Due date  Amount due\n4418  09/04/2019  $168.22", "168.22"),
        ("Description  Qty  Total\nChair  1  70.00\nDesk  1  90.00", None),
        ("| Item | Price |\n|---|---|\n| Door | 90.00 |\n| **Total** | **$1,090.00** |", "1090.00"),
        ("Netto  1.000,00 €\nMwSt. 19 %  190,00 €\nRechnungsbetrag  1.190,00 €", "1190.00"),
        ("SUMME EUR  12,48\nBar  20,00\nRückgeld  -7,52", "12.48"),
        ("Total HT  1 250,00 €\nTVA 20 %  250,00 €\nTotal TTC  1 500,00 €", "1500.00"),
        ("Base imponible  200,00\nIVA 21%  42,00\nTOTAL FACTURA  242,00 €", "242.00"),
        ("Total CHF  1'204.50", "1204.50"),
        ("Total: $350", "350.00"),
        ("Total payment due in 30 days", None),
        ("价税合计（大写）  叁佰元整  （小写）¥300.00", "300.00"),
        ("Total  50.00\nTotal  20.00", None),
        ("Total: ________", None),
        ("Parts  90.00\nLabour  60.00\nProvisional total for the job  150.00", "150.00"),
        ("Parts  90.00\nTotal for the kitchen  60.00", None),
        ("Parts  90.00\nMontant estimé HT  150.00", None),
        ("Total  41.52\nRounding  -0.02", None),
        ("Grand total  87.08\nRounding  002\nNet total  87.10", "87.10"),
        ("Bun  4.90\nSubtotal  4.90\nCash  4.90", "4.90"),
        ("Eat-in total  9.00\nTotal includes 6% GST  0.51", "9.00"),
    ],
)
def test_the_total_is_the_final_sum_to_pay(text, total):
    assert read(text, "INVOICE").get("total") == total


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("T0TAL  12.5O", "12.50"),
        ("Grand Totai  31.60", "31.60"),
        ("Subtotal  6.00\nTotal  6 00", "6.00"),
        ("Tea  12.50\nTotal  1250", None),
        ("Total  38.50\nCash  50.00\nChange  16.50\nVisit total  33.50", "33.50"),
    ],
)
def test_a_misread_total_is_mended_or_left_out(text, total):
    assert read(text, "INVOICE", scanned=True).get("total") == total


@pytest.mark.parametrize(
    ("text", "setting", "day"),
    [
        ("Due date: 2 June 2025\nInvoice date: 3 May 2025", None, "2025-05-03"),
        ("Due Date  Invoice Date\n2 June 2025  3 May 2025", None, "2025-05-03"),
        ("Due Date Invoice Date\n2 June 2025 3 May 2025", None, "2025-05-03"),
        ("Next invoice date: 3 June 2025\nDelivery date: 4 May 2025", None, None),
        ("Acme\nHigh St\nRechnung Nr. 2025-17 vom 03.05.2025", None, "2025-05-03"),
        ("Garage Roy\nFacture\nLyon, le 3 mai 2025", None, "2025-05-03"),
        ("Shop\nTotal 4.00\n0412 28Mar18 18:32", None, "2018-03-28"),
        ("Date  Description  Amount\n3 May 2025  Room  90.00\n4 May 2025  Room  90.00", None, None),
        ("Date: 03/04/2025", None, None),
        ("Date: 03/04/2025", "mdy", "2025-03-04"),
        ("Date: 03/04/2025\nDue date: 17/04/2025", "mdy", "2025-04-03"),
        ("Facture\nDate : 03/04/2025\nMontant TTC", "mdy", "2025-04-03"),
        ("Date: 03/04/2025\nTotal £4.00", "mdy", "2025-04-03"),
        ("Denver, CO 80202\nDate: 03/04/2025", "dmy", "2025-03-04"),
        ("Date: 31/02/2025", "dmy", None),
    ],
)
def test_the_date_is_the_documents_own(text, setting, day):
    assert read(text, "INVOICE", dates=setting).get("date") == day


@pytest.mark.parametrize(("year", "day"), [(2018, "2018-03-16"), (2016, None)])
def test_a_scanned_year_that_the_receipts_number_contradicts_is_left_out(year, day):
    text = f"Receipt no: 201803160042\nDate: 16/03/{year}"
    assert read(text, "INVOICE", scanned=True).get("date") == day


OCTOBER = ("2025-10-01", "2025-10-31")


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("Pay period: 01/10/2025 - 31/10/2025", OCTOBER),
        ("Statement period October 1 through October 31, 2025", OCTOBER),
        ("October 1-31, 2025", OCTOBER),
        ("1st to 31st October 2025", OCTOBER),
        ("Period 10/01 - 10/31/2025", OCTOBER),
        ("Payslip for October 2025\nJoined: March 2019", OCTOBER),
        ("Salary slip for the month of Oct-2025", OCTOBER),
        ("Kontoauszug 3/2025", None),
        ("Month ending 31 October 2025", OCTOBER),
        ("Period start  Period end  Pay date\n01/10/2025  31/10/2025  28/10/2025", OCTOBER),
        ("From: 1 Oct 2025\nTo: 31 Oct 2025", OCTOBER),
        ("Opening balance on 1 Oct 2025  4.00\nClosing balance on 31 Oct 2025  9.00", OCTOBER),
        ("01/10/2025  Balance brought forward  4.00\n31/10/2025  Closing balance  9.00", OCTOBER),
        ("Abrechnungszeitraum 01.10. - 31.10.2025", OCTOBER),
        ("Abrechnungsmonat: 10/2025", OCTOBER),
        ("Gehaltsabrechnung für Oktober 2025", OCTOBER),
        ("Période du 1er au 31 octobre 2025", OCTOBER),
        ("Periodo de liquidación: del 1 al 31 de octubre de 2025", OCTOBER),
        ("2025年10月工资单", OCTOBER),
        ("Statement 15 December - 14 January 2026", ("2025-12-15", "2026-01-14")),
        ("Statement for August to October 2025", ("2025-08-01", "2025-10-31")),
        ("Tax year 06/04/2025 to 05/04/2026\nPeriod 01/10/2025 to 31/10/2025", OCTOBER),
        ("Previous period 01/09/2025 - 30/09/2025\nPeriod 01/10/2025 - 31/10/2025", OCTOBER),
        ("Period ending 31/10/2025", (None, "2025-10-31")),
        ("03/10/2025  Rent October 2025  950.00", None),
        ("Period: 31/10/2025 - 01/10/2025", None),
    ],
)
def test_a_period_is_read_however_it_is_put(text, period):
    fields = read(text, "BANK_STATEMENT")
    assert (fields.get("period_start"), fields.get("period_end")) == (period or (None, None))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("P60\nTax year to 5 April 2025", "2024-04-06", "2025-04-05"),
        ("HMRC\nTax year 2024/25", "2024-04-06", "2025-04-05"),
        ("Income year 2024/25", None, None),
        ("Bescheid für 2024 über Einkommensteuer", "2024-01-01", "2024-12-31"),
    ],
)
def test_a_tax_year_is_a_period(text, start, end):
    fields = read(text, "TAX_FORM")
    assert (fields.get("period_start"), fields.get("period_end")) == (start, end)


@pytest.mark.parametrize(
    ("text", "net"),
    [
        ("Gross pay  3,000.00  Net pay  2,400.10", "2400.10"),
        ("Current  YTD\nNet Pay  1,318.20  15,818.40", "1318.20"),
        ("Gross pay  Deductions  Net pay\n3,000.00  600.00  2,400.00", "2400.00"),
        ("Nettoverdienst  2.100,00\nAuszahlungsbetrag  2.060,00", "2060.00"),
        ("Net à payer avant impôt sur le revenu  2 100,00\nNet payé  1 990,50", "1990.50"),
        ("Total devengado  2.000,00\nLÍQUIDO A PERCIBIR  1.610,00 €", "1610.00"),
        ("Total earnings  3,000.00", None),
    ],
)
def test_a_pay_slips_total_is_its_net_pay(text, net):
    assert read(text, "PAY_SLIP").get("total") == net


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Report date: 9 May 2025\nDate of accident: 3 May 2025", "2025-05-03"),
        ("Report\nAccident details\nDate: 3 May 2025", "2025-05-03"),
        ("Report\nDate: 3 May 2025  Location: Mill Lane", "2025-05-03"),
        ("Date: 9 May 2025\nThe collision took place on Saturday 3 May 2025.", "2025-05-03"),
        ("At about 9.15 on 3 May 2025 a van struck the car.\nSigned 9 May 2025", "2025-05-03"),
        ("The accident was reported at this station on 9 May 2025.", None),
        ("Report\nDate: 9 May 2025", None),
        ("On 3 May 2025 I was waiting to turn left when I felt a bump.", "2025-05-03"),
        ("Accidente ocurrido a las 20:15 horas del 3 de mayo de 2025", "2025-05-03"),
        ("Driver born 3 May 1980 was in an accident.", None),
        ("Am 03.05.2025 gegen 14 Uhr kam es zu einem Verkehrsunfall.", "2025-05-03"),
        ("Accident survenu le 3 mai 2025 à Lyon.\nFait le 9 mai 2025", "2025-05-03"),
        ("Fecha y hora del accidente: 03/05/2025 14:20", "2025-05-03"),
        ("El día 3 de mayo de 2025 se produjo una colisión.", "2025-05-03"),
        ("2025年5月3日14时，两车发生追尾。", "2025-05-03"),
    ],
)
def test_the_incidents_date_is_not_the_reports(text, day):
    assert read(text, "ACCIDENT_CERTIFICATE").get("incident_date") == day


@pytest.mark.parametrize(
    ("type", "text", "people"),
    [
        ("INVOICE", "Cashier: Mary Jones\nCustomer Copy\nTotal 4.00", None),
        ("INVOICE", "Bill to: Harbour Foods Ltd", None),
        ("INVOICE", "Customer: Cash Sale", None),
        ("INVOICE", "Peter Lund\n4 Mill Lane\nInvoice", None),
        ("INVOICE", "Bill to  Ship to\nRuta Kalns  Depot 4\nElm Court  Leeds", ("Ruta Kalns",)),
        ("INVOICE", "Verkäufer\nName: Udo Kranz\nKäufer\nName: Edda Voss", ("Edda Voss",)),
        ("PAY_SLIP", "Employer name: Noor Akram\nEmployee name: Ife Bello", ("Ife Bello",)),
        ("TAX_FORM", "a. Employee's Soc Sec No\n123-45-6789", None),
        ("INVOICE", "纳税人识别号：9143", None),
        ("PAY_SLIP", "Employer  Acme Ltd\nName  Ife Bello", ("Ife Bello",)),
        ("PAY_SLIP", "Employee Ife Bello Employee no. 17", ("Ife Bello",)),
        ("PAY_SLIP", "| Name | Period |\n|--|--|\n| Ife Bello | 10 |", ("Ife Bello",)),
        ("PAY_SLIP", "Trabajador: GARCÍA LÓPEZ, Nuria  NIF 1234", ("GARCÍA LÓPEZ, Nuria",)),
        ("PAY_SLIP", "姓名  冯立诚  部门  财务", ("冯立诚",)),
        ("PAY_SLIP", "Employee name: ________\nEmployee Signature", None),
        ("BANK_STATEMENT", "Elm Bank\n1 High St\nIfe Bello\n4 Mill Lane", ("Ife Bello",)),
        ("BANK_STATEMENT", "Account holders: Mr J & Mrs A Voss", ("Mr J & Mrs A Voss",)),
        ("UTILITY_BILL", "Stadtwerke\nHerrn\nUdo Kranz\nLindenweg 4", ("Udo Kranz",)),
        ("MEDICAL_REPORT", "Physician: Dr Anna Weil\nPatient: Ife Bello", ("Ife Bello",)),
        ("MEDICAL_REPORT", "I examined Mr Udo Kranz today.\nDr Anna Weil", ("Mr Udo Kranz",)),
        (
            "ACCIDENT_CERTIFICATE",
            "Driver 1\nName: Ife Bello\nWitness\nName: Udo Kranz\nOfficer name: Paul Ray",
            ("Ife Bello",),
        ),
        (
            "ACCIDENT_CERTIFICATE",
            "No.  Driver  Plate\n1  Ife Bello  AB12 CDE\n2  Udo Kranz  XY65 ZZT",
            ("Ife Bello", "Udo Kranz"),
        ),
        (
            "ACCIDENT_CERTIFICATE",
            "Le véhicule conduit par Mme Odile Roux a heurté un mur.\nAgent : Paul Ray",
            ("Mme Odile Roux",),
        ),
        (
            "ACCIDENT_CERTIFICATE",
            "Officer Paul Ray found that Karen Voss had hit a wall on Mill Lane.",
            ("Karen Voss",),
        ),
    ],
)
def test_people_are_those_whom_it_is_about(type, text, people):
    assert read(text, type).get("people") == people


@pytest.mark.parametrize(
    ("text", "vehicles"),
    [
        ("Vehicle: 2019 BMW 320 Touring  Reg: AB12 CDE", ("AB12 CDE",)),
        ("Vehicle: Ford Focus AB12 CDE", ("AB12 CDE",)),
        ("Vehicle: 2022 Lexus RX 350", None),
        (
            "Amtl. Kennzeichen: M-AB 1234  FIN: WVWZZZ1KZAW000123",
            ("M-AB 1234", "WVWZZZ1KZAW000123"),
        ),
        ("Véhicule immatriculé AB-123-CD", ("AB-123-CD",)),
        ("Matrícula  Marca\n4821 KLM  Seat", ("4821 KLM",)),
        ("车牌号：京A12345", ("京A12345",)),
        ("Car repairs\nCompany Reg No: SC123456\nVAT Reg No: GB123456", None),
    ],
)
def test_vehicles_are_plates_and_vins_only(text, vehicles):
    fields = read(f"{text}\nPolicy no. P-4471", "REPAIR_ESTIMATE")
    assert fields.get("vehicles") == vehicles
    assert fields["references"] == (*(vehicles or ()), "P-4471")


@pytest.mark.parametrize(
    ("text", "name", "expires"),
    [
        ("1. VOSS\n2. EDDA\n3. 02.03.80\n4a. 15.01.20  4b. 14.01.35", "EDDA VOSS", "2035-01-14"),
        (
            "DRIVER LICENSE\nEXP 03/04/2027\nLN VOSS\nFN EDDA\nISS 03/04/2022",
            "EDDA VOSS",
            "2027-03-04",
        ),
        (
            "Surname / Nom\nVOSS\nGiven names / Prénoms\nEDDA\n"
            "Date of expiry / Date d'expiration\n14 JAN / JANV 31",
            "EDDA VOSS",
            "2031-01-14",
        ),
        ("Name: Voss  Vorname: Edda\nGültig bis 14.01.2031", "Edda Voss", "2031-01-14"),
        (
            "APELLIDOS\nRUIZ PEÑA\nNOMBRE\nINÉS\nEMISIÓN  VALIDEZ\n14 01 2021  14 01 2031",
            "INÉS RUIZ PEÑA",
            "2031-01-14",
        ),
        ("Holder: Edda Voss\nValid from 15 Jan 2021 to 14 Jan 2031", "Edda Voss", "2031-01-14"),
        ("VOSS\nANNA\n2 Mar 1980\n15 Jan 2021\n14 Jan 2031", "ANNA VOSS", "2031-01-14"),
        ("姓名 冯立诚\n有效期限 2015.01.14-2035.01.14", "冯立诚", "2035-01-14"),
        ("Name: Edda Voss\nIssued: 15 Jan 2021\nExpires: 14 Jan 2011", "Edda Voss", None),
        ("Name: Edda Voss\nExpires: 14 Jan 2021\nExpires: 14 Jan 2027", "Edda Voss", None),
        (
            "Name: Edda Voss\n4b. 14.01.2021\nB valid to 02.03.2050\nBE valid to 02.03.2050",
            "Edda Voss",
            "2021-01-14",
        ),
        ("Name: Edda Voss\nDate of birth: 2 Mar 1980\nIssued: 15 Jan 2021", "Edda Voss", None),
    ],
)
def test_an_identity_document_gives_its_holder_and_expiry(text, name, expires):
    fields = read(text, "IDENTITY_DOCUMENT")
    assert (fields.get("people"), fields.get("expires")) == ((name,), expires)


def test_a_desks_own_fields_are_read_with_the_general_ones():
    own = [
        OwnField("landlord", ("Landlord", "Vermieter")),
        OwnField("rent", ("Monthly rent",), "amount"),
        OwnField("starts", ("Tenancy begins",), "date"),
        OwnField("guarantor", ("Guarantor",)),
        OwnField("flat", ("Flat no.",)),
    ]
    text = (
        "The landlord lets the flat.\nLandlord: Elm Homes Ltd  Tenant: Ife Bello\nGuarantor:\n"
        "Flat no. 4B\nMonthly rent  Tenancy begins\n£950  1 May 2025"
    )
    assert read(text, "LEASE", own=own) == {
        "landlord": "Elm Homes Ltd",
        "rent": "950.00",
        "starts": "2025-05-01",
        "flat": "4B",
        "people": ("Ife Bello",),
    }
