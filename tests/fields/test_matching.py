from datetime import date

import pytest

from casewright_contracts.documents import Page
from casewright_documents.matching import find_date, find_name, find_reference, same_person

pytestmark = pytest.mark.quick


def pages(text, scanned=False):
    return [
        Page(number=1, text="Cover"),
        Page(number=2, text=text, ocr_confidence=0.9 if scanned else None),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Luc Moreau", "The car, driven by MOREAU, Luc, was hit"),
        ("Luc Moreau", "Conducteur : M. L. Moreau"),
        ("Luc Moreau", "Driver Moreau L."),
        ("Luc Moreau", "Luc Jean Pierre Moreau"),
        ("Luc Moreau", "Name:LucMoreau"),
        ("Luc Moreau", "MRLUCMOREAU"),
        ("Luc Moreau", "LUC M0REAU"),
        ("Luc Moreau", "Luc Mor eau"),
        ("Luc Moreau", "the van was driven by Luc\nMoreau, who stopped"),
        ("Luc Moreau", "name: luc moreau"),
        ("MOREAU Luc", "Mr L Moreau"),
        ("Moreau, Luc", "Dear Luc Moreau,"),
        ("Dr. Luc Moreau Jr", "| Moreau | Luc |"),
        ("L. Moreau", "Luc Moreau"),
        ("Jürgen Müller", "JUERGEN MUELLER"),
        ("Juergen Mueller", "Herrn Jürgen Müller"),
        ("Zoë Adler", "Zoe\u0308 Adler"),
        ("Inés Vidal", "lnes VidaI"),
        ("Inés Vidal", "VIDAL GARCÍA, Inés"),
        ("María García López", "Titular: Maria Garcia"),
        ("María García López", "GARCIA LOPEZ MARIA"),
        ("Anna Smith-Jones", "Anna Smith Jones"),
        ("Anna Smith-Jones", "Ms A Jones"),
        ("Anna Smith", "Anna Smith-Jones"),
        ("Piet van der Berg", "PIET VANDERBERG"),
        ("Piet van der Berg", "Berg, Piet van der"),
        ("Sean O'Brien", "SEAN OBRIEN"),
        ("John Smith", "Mr J & Mrs A Smith"),
        ("Anna Smith", "Mr J & Mrs A Smith"),
        ("John Smith", "John and Anna Smith"),
        ("Anna Smith", "Smith, John and Anna"),
        ("John Smith", "Account holders: A Doe and J R Smith"),
        ("John and Anna Smith", "John Smith"),
        ("Tom Becker", "BECKER Thomas"),
        ("Priya Nair", "Surname Given names\nNAIR PRIYA\nNationality"),
        ("Ivan Petrov", "Иван Петров"),
        ("张伟", "当事人张伟驾驶小型轿车"),
        ("张伟", "姓名 张 伟"),
        ("张伟", "ZHANG, WEI"),
        ("Wei Zhang", "姓名：张伟"),
        ("Élodie Garnier", "NOM\nGARNIER\nPrénoms\nÉlodie, Marie, Anne"),
        ("Jörg Weiß", "JOERG WEISS"),
        ("Jörg Weiß", "JÖRG WEIß"),
        ("Tom Becker", "BECKER,TOM"),
        ("Tom Becker", "Becker / Tom"),
        ("Tom Becker", "T.Becker"),
        ("Tom Becker", "Tom Becker's car"),
        ("Tom Becker", "TOM BECKER Tom"),
        ("Zoë Adler", "Zoé AdIer"),
        ("Priya Nair", "Priya Nalr"),
        ("Priya Nair", "Prlya Nair"),
        ("Priya Nair", "Mrs P.K. Nair"),
        ("Priya Nair", "NAIR P K"),
        ("Omar Haddad", "0mar Haddad"),
        ("Omar Haddad", "Omar Al-Haddad"),
        ("Omar Haddad", "Ornar Haddad"),
        ("Omar Haddad", "O. & L. Haddad"),
        ("Omar Haddad", "Mr and Mrs O Haddad"),
        ("Omar Haddad", "Omar/Layla Haddad"),
        ("Omar Haddad", "Omar + Layla Haddad"),
        ("Omar Haddad", "HADDAD OMAR OU LAYLA"),
        ("Layla Haddad", "HADDAD OMAR OU LAYLA"),
        ("Luc Moreau", "M OU MME MOREAU LUC"),
        ("Ana Lopes", "Ana Maria da Silva Lopes"),
        ("Ana Maria Lopes", "Ana Lopes"),
        ("Ana Lopes", "Ana (Annie) Lopes"),
        ("Ana Lopes", 'Ana "Annie" Lopes'),
        ("Ana Lopes", "Driver LOPES Ana Vehicle Ford"),
        ("Ana Lopes", "Motorist Involved LOPES, Ana Registration LM"),
        ("María José Ruiz", "Mª José Ruiz"),
        ("Jean-Luc Petit", "J.-L. Petit"),
        ("Jean-Luc Petit", "Jean Luc PETIT"),
        ("Ian McDonald", "IAN MC DONALD"),
        ("Nguyen Van An", "An Van Nguyen"),
        ("Tom Becker", "Becker, Dr. Tom"),
        ("Tom Becker", "BECKER MR TOM"),
        ("Tom Becker", "BECKER/TOM MR"),
        ("Tom Becker", "Last: Becker  First: Tom"),
        ("Tom Becker", "First name  Middle name  Last name\nTom  Karl  Becker"),
        ("Tom Becker", "Tom  K  Becker"),
        ("Tom Becker", "Torn Becker"),
        ("Tom Becker", "Tom 8ecker"),
        ("Łukasz Żak", "Lukasz Zak"),
        ("Tom Becker", "Mr T Becker  Flat 2"),
        ("Tom Becker", "Paid T Becker Salary"),
        ("Tom Becker", "Insured Party T. Becker"),
    ],
)
def test_a_name_is_found_as_people_write_it(name, text):
    found = find_name(name, pages(text))
    assert found and found.page == 2 and found.quote in text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("John Smith", "Anna Smith"),
        ("John Smith", "Mrs A Smith"),
        ("John Smith", "Peter J Smith"),
        ("John Smith", "Peter John Smith"),
        ("John Smith", "Anna Smith, John Doe"),
        ("John Smith", "Anna Smith\nJohn Doe"),
        ("John Smith", "John Doe and Anna Smith"),
        ("John Smith", "12 John Smith Street"),
        ("John Smith", "John Smith & Sons"),
        ("John Smith", "John Smith Motors Ltd"),
        ("John Smith", "John Smithson"),
        ("John A Smith", "John B Smith"),
        ("Jane Smith", "Jan Smith"),
        ("Jan Smith", "JANESMITH"),
        ("Daniel Weber", "Daniela Weber"),
        ("Mario Rossi", "Maria Rossi"),
        ("Tom Becker", "Tom Decker"),
        ("Luc Moreau", "Jean-Luc Moreau"),
        ("Luc Moreau", "3 rue Luc Moreau"),
        ("Karl Marx", "Karl-Marx-Straße 4"),
        ("Mark Price", "Mark the box.\nUnit Price 4.00"),
        ("Mark Price", "please mark price changes"),
        ("María García López", "María García Pérez"),
        ("张伟", "姓名：张伟明"),
        ("张伟", "姓名：章薇"),
        ("", "John Smith"),
        ("Tom Müller", "Tom Miller"),
        ("Tom Becker", "Account holder: Tim Becker"),
        ("Tom Becker", "Mrs Tina Becker  Tom Street 4"),
        ("Ana Lopes", "Diana Lopes"),
        ("Ana Lopes", "Ana Lopez"),
        ("Ana Lopes", "Anna Lopes Silva and Rui"),
        ("Luc Moreau", "Lucie Moreau"),
        ("Luc Moreau", "Lucas Moreau"),
        ("Omar Haddad", "Omar Hammad"),
        ("Priya Nair", "Priya Nayar"),
        ("Priya Nair", "Priyanka Nair"),
        ("Priya Nair", "Dr P. K. Nairn"),
        ("Zoë Adler", "Zoe Sadler"),
        ("Zoë Adler", "Zoe Alder"),
        ("Inés Vidal", "Agnes Vidal"),
        ("Inés Vidal", "Surname: VIDAL\nGiven names: MARCO\nMother: Ines Roca"),
        ("Tom Becker", "Surname  Given names\nBECKER  ANNA\nTOM"),
        ("Tom Becker", "Driver: Anna Becker\nTom Hill, officer"),
        ("Tom Becker", "Driver: Uwe Becker  Tom Hill"),
        ("Tom Becker", "Ife Becker  T 0113 496 000"),
        ("Tom Becker", "Ife Becker T: 0113"),
        ("Marta Novak", "Name: Ife Novak  Sex: M"),
        ("Marta Novak", "M. Novak Pierre"),
        ("Marie Dupont", "M. Dupont Pierre"),
        ("Marie Dupont", "Conducteur : M. Pierre Dupont"),
        ("Marie Dupont", "Monsieur Jean Marie Dupont"),
        ("Diego Ortiz", "D. Unai Ortiz"),
        ("Diego Ortiz", "Conductor: D. Ortiz Bravo, Unai"),
        ("Christian Meier", "Christina Meier"),
        ("Christian Meier", "Christiane Meier"),
        ("Alexander Roth", "Alexandra Roth"),
        ("Francis Doyle", "Frances Doyle"),
        ("Michael Stone", "Michaela Stone"),
        ("Kristin Berg", "Kirstin Berg"),
        ("Martina Kranz", "Marina Kranz"),
        ("Mariana Costa", "Marina Costa"),
        ("Tom Hoffmann", "Tom Hohmann"),
        ("Ana Fernandez", "Ana Hernandez"),
        ("John Johnson", "John Johnston"),
        ("Tom Becker", "tom.becker@mail.example Anna Smith"),
        ("Tom Becker", "Becker Tom GmbH"),
        ("John Smith Jr", "John Smith Sr"),
        ("Jan Kowalski", "Kowalski  Jan 2025"),
        ("May Chen", "Wei Chen  May 2025"),
        ("May Chen", "Employee Ife Chen May 2025"),
        ("April Stone", "Paid to Stone, April 3, 2025"),
        ("Luis García", "José Luis García"),
        ("Ana Martin", "Ana Perez  Martin Gomez"),
        ("Paul Martin", "Martin Paul Schulz"),
        ("James Scott", "Scott James Miller"),
        ("Tom Becker", "Tom Hill and Becker Anna"),
        ("Anna Smith", "Mr A Smith"),
        ("Tom Becker", "Mrs T Becker"),
        ("Tom Becker", "Tina T. Becker"),
        ("Li Wang", "Lin Wang"),
        ("Ali Khan", "Alli Khan"),
        ("Ian Ross", "Jan Ross"),
        ("Omar Haddad", "Samir Omar Haddad"),
        ("Omar Haddad", "Layla bint Omar Haddad"),
        ("Tom Becker", "Anna Becker c/o Tom Becker"),
        ("Tom Becker", "P<GBRBECKER<<ANNA<TOM<<<<<<<<<<<<<<<<<<<<<<<"),
    ],
)
def test_somebody_or_something_else_is_no_match(name, text):
    assert find_name(name, pages(text, scanned=True)) is None


@pytest.mark.parametrize(
    ("name", "text"),
    [("Eva Lindqvist", "Eva Lindgvist"), ("Inés Vidal", "In6s Vidal"), ("Zoë Adler", "Zo Adler")],
)
def test_a_wrong_letter_is_forgiven_only_in_a_scan(name, text):
    assert find_name(name, pages(text, scanned=True))
    assert not find_name(name, pages(text))


def test_two_names_are_compared_both_ways():
    assert same_person("NAIR, PRIYA K", "priya nair")
    assert same_person("P. Nair", "Priya Nair")
    assert not same_person("Priya Nair", "Pooja Nair")
    assert not same_person("Nair", "Pooja Nair")


@pytest.mark.parametrize(
    ("ref", "text", "quote"),
    [
        ("LM95 2577", "The car LM952577, driven", "LM952577"),
        ("b-mo 1020", "Kennzeichen B M0-1O20.", "B M0-1O20"),
        ("KX42 1545", "TagKX421545", "KX421545"),
        ("京A12345", "车牌号京A·12345号", "京A·12345"),
        ("KX42 1545", "KX42 15456", None),
        ("KX42 1545", "AKX42 1545", None),
        ("1545", "Total 1545.00", None),
        ("-", "a - b", None),
    ],
)
def test_a_reference_matches_whole(ref, text, quote):
    found = find_reference(ref, pages(text))
    assert (found and found.quote) == quote


@pytest.mark.parametrize(
    ("text", "setting", "found"),
    [
        ("on the 3rd of April, 2025", None, True),
        ("April 3, 2025", "dmy", True),
        ("le 3 avril 2025", None, True),
        ("3 de abril de 2025", None, True),
        ("2025年4月3日", None, True),
        ("03 APR/AVR 25", None, True),
        ("03.04.2025", "mdy", True),
        ("03/04/202514:20", None, True),
        ("03/04/2025", "mdy", False),
        ("03/04/2025, printed 04/28/2025", "dmy", False),
        ("Fecha del accidente: 03/04/2025", "mdy", True),
        ("Austin, TX 78701 on 04/03/2025", "dmy", True),
        ("13 April 2025", None, False),
    ],
)
def test_a_date_is_found_in_the_documents_own_order(text, setting, found):
    assert bool(find_date(date(2025, 4, 3), pages(text), setting)) is found
