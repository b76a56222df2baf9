"""Generated columns of personal data and of look-alikes. Check digits are worked out here, in plain Python."""
# ruff: noqa: E501

import random
import string
import uuid
from datetime import date, timedelta
from itertools import pairwise

from sqlgen.entities.detection import Tally, detector_for
from sqlgen.entities.types import ENTITY_TYPES
from sqlgen.sql.expression import sql

GIVEN = [
    "Maria",
    "John",
    "Wei",
    "Aaliyah",
    "Olu",
    "Sarah",
    "Dmitri",
    "Chloé",
    "Tariq",
    "Emily",
    "Carlos",
    "Ingrid",
    "David",
    "Nia",
    "Kenji",
    "Laura",
]
FAMILY = [
    "Sample",
    "Smith",
    "Okafor",
    "Nguyen",
    "Lindqvist",
    "O'Neil",
    "Garcia",
    "Haddad",
    "Novak",
    "Taylor",
    "Müller",
    "Exampleton",
]
WORDS = [
    "blue",
    "steel",
    "widget",
    "large",
    "order",
    "late",
    "parcel",
    "refund",
    "thanks",
    "broken",
    "café",
    "again",
    "soon",
    "desk",
    "lamp",
]
CITIES = [
    "Austin",
    "Charlotte",
    "Boston",
    "San Jose",
    "Denver",
    "Paris",
    "Lyon",
    "New York",
    "Madison",
    "Salem",
    "Reno",
    "Jackson",
]


def find_entities(engine, rows, name, types=ENTITY_TYPES):
    detector = detector_for(name, rows[name].type, types)
    if detector is None:
        return [], 0
    counts = rows.group_by({"value": rows[name]}, {"n": sql("count(*)")})
    counts = counts.where(sql("x IS NOT NULL", x=counts["value"]))
    tallies = counts.group_by(
        {"signature": detector.signature(counts["value"])},
        {"rows": sql("sum(n)", n=counts["n"]), "values": sql("count(*)")},
    )
    found = [Tally(*row) for row in engine.query(tallies.sql_for(engine, ordered=False)).rows]
    return detector.decide(found, sum(tally.rows for tally in found))


def luhn_digit(digits):
    doubled = [sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(reversed(digits))]
    return str(-sum(doubled) % 10)


class Maker(random.Random):
    def like(self, picture):
        """# is a digit, N one from 2 to 9, ? a capital, H a hex digit, and L a letter that Medicare uses."""
        kinds = {
            "#": string.digits,
            "N": "23456789",
            "?": string.ascii_uppercase,
            "H": "0123456789abcdef",
            "L": "ACDEFGHJKMNPQRTUVWXY",
        }
        return "".join(self.choice(kinds.get(c, c)) for c in self.choice(picture.split("|")))

    def ssn(self, gap="-"):
        area = self.choice([self.randint(1, 665), self.randint(667, 899)])
        return f"{area:03}{gap}{self.randint(1, 99):02}{gap}{self.randint(1, 9999):04}"

    def itin(self, gap="-"):
        return (
            f"9{self.like('##')}{gap}{self.choice([50, 65, 70, 78, 88, 90, 94, 99])}{gap}{self.like('####')}"
        )

    def card(self, gap=""):
        body = self.like("4##############|51#############|2221###########|37############|6011###########")
        number = body + luhn_digit(body)
        cuts = (0, 4, 10, 15) if len(number) == 15 else (0, 4, 8, 12, 16)
        return gap.join(number[a:b] for a, b in pairwise(cuts))

    def imei(self):
        body = self.like("35############")
        return body + luhn_digit(body)

    def npi(self):
        body = self.like("1########")
        return body + luhn_digit("80840" + body)

    def dea(self):
        d = [self.randint(0, 9) for _ in range(6)]
        return self.like("A?|B?|F?|M?") + "".join(map(str, d)) + str((sum(d[::2]) + 2 * sum(d[1::2])) % 10)

    def iban(self, gap=""):
        country, account = self.choice([("DE", self.like("#" * 18)), ("GB", self.like("????" + "#" * 14))])
        rest = int("".join(str(int(c, 36)) for c in account + country + "00")) % 97
        whole = f"{country}{98 - rest:02}{account}"
        return gap.join(whole[i : i + 4] for i in range(0, len(whole), 4))

    def email(self):
        return f"{self.choice(GIVEN)}.{self.like('##')}@{self.choice(['example.com', 'mail.example.org'])}"

    def phone(self):
        return self.like("(N##) N##-####|N##-N##-####|N##.N##.####|+1 N## N## ####|N## N##-####")

    def ip(self):
        return ".".join(str(self.randint(1, 223)) for _ in range(4))

    def day(self):
        return date(1950, 1, 1) + timedelta(self.randrange(27000))

    def person(self):
        return f"{self.choice(GIVEN)} {self.choice(FAMILY)}"

    def words(self):
        return " ".join(self.choices(WORDS, k=self.randint(2, 7)))

    def sentence(self, inside):
        return (
            f"{self.words()}{self.choice([' ', ': ', ' ('])}{inside}{self.choice(['.', ', ok', ') ok', ''])}"
        )


def labelled_columns(seed, size=60):
    """(column name, the entity type or None, values)."""
    m = Maker(seed)

    def sometimes(make, share, other=m.words):
        return lambda: make() if m.random() < share else other()

    kinds = [
        ("USA_SSN", "ssn,col_7,employee_ref", m.ssn),
        ("USA_SSN", "SSN,SocialSecurityNumber,emp_ssn,tax_id", lambda: m.ssn("")),
        ("USA_SSN", "ssn,soc_sec_no", lambda: int(m.ssn(""))),
        ("USA_SSN", "notes,order_comment", sometimes(lambda: m.sentence(m.ssn()), 0.1)),
        ("USA_ITIN", "itin,c3", m.itin),
        ("USA_ITIN", "ITIN_NO,taxpayer_id", lambda: m.itin("")),
        ("EMAIL", "email,login,x", m.email),
        ("EMAIL", "message,Beschreibung", sometimes(lambda: m.sentence(m.email()), 0.1)),
        ("USA_PASSPORT_NUMBER", "passport,PassportNo", lambda: m.like("N########|?########")),
        ("PHONE_NUMBER", "phone,reach_at,f2", m.phone),
        ("PHONE_NUMBER", "intl,value", lambda: m.like("+44 20 #### ####|+4915#########|+33 6 ## ## ## ##")),
        ("PHONE_NUMBER", "mobile,homePhone2,TEL_NO", lambda: int(m.like("N##N######"))),
        ("PHONE_NUMBER", "fax,cellphone", lambda: float(m.like("N##N######"))),
        ("PHONE_NUMBER", "remarks", sometimes(lambda: m.sentence(m.phone()), 0.1)),
        ("USA_DRIVING_LICENSE", "drivers_license,DL_NUM,Driver's Licence", lambda: m.like("?#######|?############|N#######")),
        ("BANK_ACCOUNT", "bank_account,AccountNumber,acct_no", lambda: m.like("N#########|N###########")),
        ("BANK_ACCOUNT", "iban,payee", m.iban),
        ("BANK_ACCOUNT", "pay_to", lambda: m.iban(" ")),
        ("CREDIT_CARD", "card_number,payment,c9", m.card),
        ("CREDIT_CARD", "cc,field", lambda: m.card(m.choice(" -"))),
        ("CREDIT_CARD", "pan,number", lambda: int(m.card())),
        ("CREDIT_CARD", "chat", sometimes(lambda: m.sentence(m.card(m.choice(["", " "]))), 0.1)),
        ("CREDIT_CARD", "reference", sometimes(m.card, 0.5, lambda: m.like("N" + "#" * 15))),
        ("IP_ADDRESS", "ip,client,src", m.ip),
        ("IP_ADDRESS", "remote,ipv6", lambda: m.like("2001:db8::HHHH:H|2001:db8:H:HH:HHH:H:H:HHHH")),
        ("MAC_ADDRESS", "mac,device", lambda: m.like("HH:HH:HH:HH:HH:HH|HH-HH-HH-HH-HH-HH|HHHH.HHHH.HHHH")),
        ("USA_DEA_NUMBER", "dea_number,prescriber", m.dea),
        ("USA_HCPCS_CODE", "hcpcs,procedure_code", lambda: m.like("A####|E####|J####")),
        ("USA_NATIONAL_PROVIDER_IDENTIFIER", "npi,provider", m.npi),
        ("USA_NATIONAL_PROVIDER_IDENTIFIER", "rendering", lambda: int(m.npi())),
        ("USA_NATIONAL_DRUG_CODE", "ndc,medication", lambda: m.like("####-####-##|#####-###-##|#####-####-#")),
        ("USA_HEALTH_INSURANCE_CLAIM_NUMBER", "hicn,medicare_no", lambda: m.ssn("") + m.like("A|B1|C2")),
        ("USA_MEDICARE_BENEFICIARY_IDENTIFIER", "mbi,member", lambda: m.like("NLL#LL#LL##|NL##-L##-LL##")),
        ("USA_CPT_CODE", "cpt,CPTCode,proc_cd", lambda: m.like("9####|####F")),
        ("USA_CPT_CODE", "cpt4", lambda: int(m.like("9####"))),
        ("PERSON_NAME", "name,full_name,assigned_to,c1", m.person),
        ("PERSON_NAME", "FirstName,fname,who", lambda: m.choice(GIVEN)),
        ("PERSON_NAME", "surname,LAST_NAME", lambda: m.choice(FAMILY)),
        ("DATE", "dob,when", lambda: m.day().strftime(m.choice(["%Y-%m-%d", "%m/%d/%Y", "%d %b %Y"]))),
        ("DATE", "born", m.day),
        (None, "id,customer_id,account_id,order_no,c4", lambda: int(m.like("N########"))),
        (None, "user_id,contact_id,epoch", lambda: int(m.like("1#########"))),
        (None, "ref,transaction_id,card_id", lambda: m.like("4" + "#" * 15)),
        (None, "ean,created_ms", lambda: int(m.like("4############|16###########"))),
        (None, "imei", m.imei),
        (None, "zip,postal_code,code", lambda: m.like("#####|#####-####")),
        (None, "zipcode,population", lambda: int(m.like("N####"))),
        (None, "price,phone_price,account_balance,mobile", lambda: round(m.uniform(1, 9e7), 2)),
        (None, "amount,change", lambda: m.like("$N##.##|+N#######.##|N,###.##")),
        (None, "ratio,latitude", lambda: m.like("0.4###############|+4#.########")),
        (None, "version,app_build,v", lambda: m.like("N.#.##.#")),
        (None, "sku,part_number", lambda: m.like("###-##-####|N##-###-####|#####-###-##")),
        (None, "key,seat,voucher", lambda: m.like("?####|??#######|#??#??#####|ORD-###-##-####")),
        (None, "uuid,session", lambda: str(uuid.UUID(int=m.getrandbits(128)))),
        (None, "token,parcel", lambda: m.like("H" * 32 + "|??" + "#" * 18)),
        (None, "Address_2,street", lambda: f"{m.choice(GIVEN)} Street"),
        (None, "city,place", lambda: m.choice(CITIES)),
        (None, "name,product_name,title", lambda: m.words().title()),
        (None, "notes", lambda: m.sentence(m.like("N###############|#####|$##.##|@team"))),
        (None, "image,clock", lambda: m.like("logo#@2x.png|1#:3#:0#")),
        (None, "phone_type,email_opt_in,has_ssn", lambda: m.choice(["yes", "no", "work"])),
    ]  # fmt: skip
    for entity, names, make in kinds:
        for name in names.split(","):
            yield name, entity, [None if m.random() < 0.05 else make() for _ in range(size)]
