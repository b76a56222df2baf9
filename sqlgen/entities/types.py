"""The names of DataBrew's entity types."""

from collections.abc import Iterable

from ..errors import SpecError, suggest

USA_ALL = (
    "USA_SSN",
    "EMAIL",
    "USA_ITIN",
    "USA_PASSPORT_NUMBER",
    "PHONE_NUMBER",
    "USA_DRIVING_LICENSE",
    "BANK_ACCOUNT",
    "CREDIT_CARD",
    "IP_ADDRESS",
    "MAC_ADDRESS",
    "USA_DEA_NUMBER",
    "USA_HCPCS_CODE",
    "USA_NATIONAL_PROVIDER_IDENTIFIER",
    "USA_NATIONAL_DRUG_CODE",
    "USA_HEALTH_INSURANCE_CLAIM_NUMBER",
    "USA_MEDICARE_BENEFICIARY_IDENTIFIER",
    "USA_CPT_CODE",
)
ENTITY_TYPES = (*USA_ALL, "PERSON_NAME", "DATE")


def entity_types(names: Iterable[str]) -> list[str]:
    """The types that these names mean, with USA_ALL spelled out."""
    wanted: set[str] = set()
    for name in names:
        folded = name.strip().upper()
        if folded not in (*ENTITY_TYPES, "USA_ALL"):
            hint = suggest(name, [*ENTITY_TYPES, "USA_ALL"], "entity types")
            raise SpecError(f"there is no entity type {name!r}", hint=hint)
        wanted.update(USA_ALL if folded == "USA_ALL" else [folded])
    return [name for name in ENTITY_TYPES if name in wanted]
