"""The ways in which each entity type is written, and what it takes to believe each of them."""

from dataclasses import dataclass

from . import checks
from .checks import like, whole
from .column_names import hints_at, names_a_code, names_a_place
from .person_names import KNOWN_NAME


@dataclass(frozen=True)
class Form:
    entity: str
    shape: str  # a pattern without capturing groups; look-alikes have this shape too
    check: str = ""  # a template over `x` that tells the entity from its look-alikes
    hint: str = ""  # the shape is weak: the words of the column's name must match this pattern
    in_text: bool = False  # it is also looked for inside longer text
    label: str = ""  # in text, it is believed only after these words
    digits: int = 0  # it can be stored as a number, of at least this many digits
    like_codes: bool = False  # not believed in a column named as a part number, a version and so on
    luck: float = 1.0  # the share of look-alikes that pass the check, where that is small
    least_passing: float = 0.8  # of the values that have the shape
    least_share: float = 0.0  # of the column's rows that are not missing
    least_values: int = 1

    def suits(self, column_name: str) -> bool:
        if self.hint:
            return hints_at(column_name, self.hint)
        if self.entity == "PERSON_NAME" and names_a_place(column_name):
            return False
        return not (self.like_codes and names_a_code(column_name))


SSN = (
    r"(?:00[1-9]|0[1-9]\d|[1-578]\d\d|6[0-57-9]\d|66[0-57-9])[- ]?(?:0[1-9]|[1-9]\d)[- ]?"
    r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
)
_ITIN = r"9\d\d[- ]?(?:5\d|6[0-5]|7\d|8[0-8]|9[0-24-9])[- ]?\d{4}"
_NINE_DIGITS = r"\d{3}[- .]?\d\d[- .]?\d{4}"
_TAX_ID = "tin|tax ?(?:payer)? ?id|taxpayer|national ?id|gov(?:ernment)? ?id"

_LETTER = r"A-Za-z\x{c0}-\x{1fff}\x{3040}-\x{d7ff}"
EMAIL = rf"[{_LETTER}0-9_][{_LETTER}0-9_.%+'\-]*@(?:[{_LETTER}0-9\-]+\.)+[{_LETTER}]{{2,}}"
IS_EMAIL = "length(x) <= 254 AND NOT " + like(r"(?i)@\dx\.(?:png|jpe?g|gif|webp|svg)")

EXTENSION = r"(?: ?(?i:x|ext\.?) ?\d{1,6})?"
_NORTH_AMERICAN = (
    rf"(?:(?:\+|00)?1[ .\-]?)?(?:\(\d{{3}}\)[ \-]?|\d{{3}}[ .\-/])\d{{3}}[ .\-]\d{{4}}{EXTENSION}"
)
_INTERNATIONAL = rf"\+[1-9](?:[ ()\-]{{0,2}}\d){{9,14}}{EXTENSION}"
# Most other countries dial a 0 first. Fewer than ten digits could be a date or a ZIP+4.
_WITH_TRUNK_ZERO = r"\(?0[1-9]\d{0,3}\)?(?:[ .\-/]\d{2,8}){1,4}"
_PHONE = (
    r"\w*phone|tel|t[eé]l[eé]phone|\w*tel[eé]fo+n\w*|ph|mob|mobile?|m[oó]vil|celular|cellulare|cell(?! id)|fax"
    "|msisdn|whatsapp|contact(?! id)|телефон|电话|手机|電話(?:番号)?"
)
ANY_PHONE = rf"\(?\+?\d(?:[ ()./\-]{{0,3}}\d){{6,16}}{EXTENSION}"

GROUPED_CARD = r"(?:[3-6]\d|2[2-7])\d\d(?:(?:[ \-]\d{4}){3}|[ \-]\d{6}[ \-]\d{4,5})"
ANY_CARD = r"\d(?:[ \-]?\d){12,18}"

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_HEX = "[0-9A-Fa-f]"
_GROUP = f"{_HEX}{{1,4}}"
_IPV6 = "|".join(
    [
        rf"::(?i:ffff:)?{_IPV4}",
        rf"{_GROUP}(?::{_GROUP}){{7}}",
        *(rf"(?:{_GROUP}:){{{n}}}(?::{_GROUP}){{1,{7 - n}}}" for n in range(1, 7)),
        rf"(?:{_GROUP}:){{1,7}}:|:(?::{_GROUP}){{1,7}}",
    ]
)
IP_ADDRESS = f"{_IPV4}|{_IPV6}"
_MAC = rf"{_HEX}{{2}}(?:(?::{_HEX}{{2}}){{5}}|(?:-{_HEX}{{2}}){{5}})|{_HEX}{{4}}(?:\.{_HEX}{{4}}){{2}}"

_MBI = "(?i:[1-9]LX#-?LX#-?LL##)".replace("X", "(?:L|#)").replace("L", "[AC-HJKMNP-RT-Y]").replace("#", r"\d")
_NDC = r"\d{4}-\d{4}-\d\d|\d{5}-\d{3}-\d\d|\d{5}-\d{4}-\d\d?"
_DEA = r"[A-HJ-MPR-UX][A-Z9]\d{7}"
_PROCEDURE = "hcpcs?|cpt|proc(?:edure)? ?(?:code|cd)|billing ?code|service ?code"

_NAME = rf"[{_LETTER}][{_LETTER}'’.\-]*(?:,? [{_LETTER}][{_LETTER}'’.\-]*){{0,4}}"
_ROLE = (
    "person|customer|cust|client|patient|employee|emp|contact|member|student|owner|holder|cardholder|author"
    "|manager|driver|passenger|guest|recipient|spouse|doctor|physician"
)
_PERSON = (
    f"(?:first|last|middle|given|family|maiden|full|legal|nick|sur|fore|[flm]|{_ROLE}) ?(?:name|nm)"
    "|(?:vor|nach|familien)name|pr[eé]nom|nom de famille|apellidos?|sobrenome|cognome|(?:voor|achter)naam"
    "|imi[eę]|nazwisko|(?:f[oö]r|efter)namn|soyad[ıi]?|имя|фамилия|фио|姓名|氏名"
)
# These hold people or things, so some of the names must be known.
_MAYBE_PERSON = (
    f"^(?:name|nom|nombre|nome|naam|namn|first|middle|last)$|(?:{_ROLE}|rep|agent|assignee|by|assigned to)$"
)

_MONTH = (
    "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?i:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_MM, _DD, _YEAR = "(?:1[0-2]|0?[1-9])", r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[89]|2[01])\d\d"
_TIME = r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?i:[ap]m|z|utc)| ?[+\-]\d\d:?(?:\d\d)?)?)?"
_WEEKDAY = r"(?:(?i:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?i:day)?,? )?"
DATE = (
    rf"{_WEEKDAY}(?:{_YEAR}[\-/.]{_MM}[\-/.]{_DD}|(?:{_MM}[\-/.]{_DD}|{_DD}[\-/.]{_MM})[\-/.]{_YEAR}"
    rf"|(?:{_MM}/{_DD}|{_DD}/{_MM})/\d\d|{_DD}(?:st|nd|rd|th)?[ \-]{_MONTH}[ ,\-]+(?:{_YEAR}|\d\d)"
    rf"|{_MONTH}\.? {_DD}(?:st|nd|rd|th)?,? {_YEAR}){_TIME}"
)


def _is(pattern: str) -> str:
    return like(whole(pattern))


def _named(entity: str, hint: str, shape: str, digits: int = 0, check: str = "") -> Form:
    return Form(entity, shape, check, hint, digits=digits, least_passing=0.5, least_share=0.02)


def _checked(entity: str, shape: str, check: str, digits: int = 0) -> Form:
    """An ordinary-looking code whose check passes too often for luck."""
    return Form(entity, shape, check, digits=digits, luck=0.1, least_values=3)


FORMS = (
    Form("USA_SSN", r"[0-8]\d\d(?:-\d\d-| \d\d )\d{4}", _is(SSN), in_text=True, like_codes=True),
    Form(
        "USA_SSN",
        r"\d{9}|\d{3}\.\d\d\.\d{4}|9\d\d-\d\d-\d{4}",
        in_text=True,
        label=r"(?i:ssn|social security(?: number| no\.?)?)(?: is)?[ :#=\-]*",
    ),
    # A number has lost its leading zeros.
    _named("USA_SSN", r"\w*ssn|ss|soc(?:ial)? ?sec(?:urity)?|social$", rf"{_NINE_DIGITS}|\d{{7,8}}", 7),
    _named("USA_SSN", _TAX_ID, SSN, 9),
    # git@host:path is the address of a repository.
    Form("EMAIL", EMAIL, f"{IS_EMAIL} AND NOT starts_with(x, 'git@')", in_text=True, least_passing=0),
    Form("USA_ITIN", r"9\d\d(?:-\d\d-| \d\d )\d{4}", _is(_ITIN), in_text=True, like_codes=True),
    _named("USA_ITIN", f"itin|{_TAX_ID}", _ITIN, 9),
    _named(
        "USA_PASSPORT_NUMBER",
        r"\w*passport|ppt|travel ?doc(?:ument)?",
        r"[A-Za-z0-9]\d{8}|\d{8}|[A-Z]{1,3}\d{6,7}",
        8,
    ),
    Form(
        "PHONE_NUMBER",
        _NORTH_AMERICAN,
        like(r"\A\W*(?:(?:00)?1\W*)?[2-9]\d\d\D"),
        in_text=True,
        like_codes=True,
        least_passing=0.5,
    ),
    Form("PHONE_NUMBER", _INTERNATIONAL, in_text=True),
    Form(
        "PHONE_NUMBER",
        _WITH_TRUNK_ZERO,
        f"length({checks.DIGITS}) BETWEEN 10 AND 12 AND NOT {_is(_NDC)}",
        like_codes=True,
        least_share=0.5,
        least_values=3,
    ),
    _named("PHONE_NUMBER", _PHONE, ANY_PHONE, 7, "NOT " + _is(rf"{DATE}|\d+\.\d+")),
    _named(
        "USA_DRIVING_LICENSE",
        r"dri?v\w* ?(?:s )?lic\w*|dln?|^licen[cs]e|lic",
        r"[A-Za-z]{0,2}\d(?:[ \-]?\d){4,13}",
        5,
    ),
    Form(
        "BANK_ACCOUNT",
        r"[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)",
        checks.IBAN,
        in_text=True,
        luck=0.02,
    ),
    _named(
        "BANK_ACCOUNT",
        r"iban|bban|bank ?acc\w*|(?:acc|acct|account) ?(?:number|num|nbr|no)|checking|savings ?acc\w*|dda|^acct$",
        r"(?:[A-Za-z]{2}\d\d[ A-Za-z]{0,6}|[A-Z]{1,4})?\d(?:[ \-]?\d){7,29}[A-Z\d]{0,14}",
        8,
    ),
    Form("CREDIT_CARD", GROUPED_CARD, checks.CARD, in_text=True, luck=0.1),
    Form("CREDIT_CARD", r"\d{13,19}", checks.CARD, in_text=True, digits=13, luck=0.1),
    _named(
        "CREDIT_CARD", r"(?:credit|debit|payment) ?card|^card ?(?:number|num|nbr|no)|ccn?|pan", ANY_CARD, 13
    ),
    # Versions look like addresses, and mostly begin with one digit.
    Form(
        "IP_ADDRESS",
        r"\d{1,3}(?:\.\d{1,3}){3}",
        f"{_is(_IPV4)} AND NOT " + like(r"\A\s*\d\."),
        in_text=True,
        like_codes=True,
        least_passing=0.6,
    ),
    Form("IP_ADDRESS", _IPV6, like(f"{_HEX}{{3}}")),
    _named("IP_ADDRESS", r"ipv?|ip ?addr\w*|addr|host|dns|gateway", rf"(?:{IP_ADDRESS})(?:[:/]\d{{1,5}})?"),
    Form("MAC_ADDRESS", _MAC, in_text=True, like_codes=True),
    _named("MAC_ADDRESS", r"mac|mac ?addr\w*|bssid|hw ?addr\w*", rf"{_HEX}{{12}}"),
    _checked("USA_DEA_NUMBER", r"[A-Z][A-Z9]\d{7}", f"{_is(_DEA)} AND {checks.DEA}"),
    _named("USA_DEA_NUMBER", "dea", f"(?i:{_DEA})"),
    _named("USA_HCPCS_CODE", _PROCEDURE, r"[A-Va-v]\d{4}(?:-\w\w)?"),
    _checked("USA_NATIONAL_PROVIDER_IDENTIFIER", r"[12]\d{9}", checks.NPI, 10),
    _named("USA_NATIONAL_PROVIDER_IDENTIFIER", r"npi|national ?provider\w*", r"[12]\d{9}", 10),
    Form(
        "USA_NATIONAL_DRUG_CODE",
        r"\d{3,6}-\d{2,5}-\d{1,3}",
        _is(_NDC),
        like_codes=True,
        least_share=0.02,
        least_values=3,
    ),
    _named("USA_NATIONAL_DRUG_CODE", r"\w*ndc|drug ?code", rf"{_NDC}|\d{{4,5}}-\d{{3,4}}|\d{{7,11}}", 7),
    Form(
        "USA_HEALTH_INSURANCE_CLAIM_NUMBER",
        r"\d{3}-\d\d-\d{4}[ \-]?[A-Z][A-Z0-9]?",
        like(rf"\A\s*{SSN}"),
        like_codes=True,
    ),
    _named(
        "USA_HEALTH_INSURANCE_CLAIM_NUMBER",
        r"hicn?|medicare|claim|beneficiary|bene|health ?ins\w*",
        rf"{SSN}[ \-]?[A-Za-z][A-Za-z0-9]?",
    ),
    _named(
        "USA_HEALTH_INSURANCE_CLAIM_NUMBER",
        r"hicn?|medicare|rrb|health ?insurance ?claim",
        r"[A-Z]{1,3}(?:\d{6}|\d{9})",
    ),
    _checked("USA_MEDICARE_BENEFICIARY_IDENTIFIER", r"\d[A-Za-z]\w\w-?\w{3}-?\w{4}", _is(_MBI)),
    _named("USA_MEDICARE_BENEFICIARY_IDENTIFIER", "mbi|medicare|beneficiary|bene", _MBI),
    _named("USA_CPT_CODE", _PROCEDURE, r"\d{4}[\dFTU](?:-\w\w)?", 5),
    Form(
        "PERSON_NAME",
        _NAME,
        like(KNOWN_NAME),
        like_codes=True,
        least_passing=0.25,
        least_share=0.05,
        least_values=2,
    ),
    Form("PERSON_NAME", _NAME, like(KNOWN_NAME), hint=_MAYBE_PERSON, least_passing=0.05, least_share=0.02),
    _named("PERSON_NAME", _PERSON, _NAME),
    Form("DATE", DATE, like_codes=True, least_share=0.02),
    Form(
        "DATE",
        rf"{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",
        digits=8,
        like_codes=True,
        least_share=0.95,
        least_values=3,
    ),
)
