"""What stands around a name and comes and goes between its copies, as patterns over cleaned words.

Stored models name these patterns, so a change to one needs a new version of the model format.
"""

import re
from collections.abc import Sequence

_LEGAL_FORMS = (
    "inc|incorporated|corp|corporation|co|company|llc|l l c|llp|l l p|lp|l p|ltd|limited|plc|p l c|pty|pte|pvt"
    "|gmbh|g m b h|mbh|ag|a g|aktiengesellschaft|kg|kgaa|ohg|ug|e v|se|bv|b v|nv|n v|ab|a s|asa|aps|oy|oyj"
    "|sa|s a|sas|s a s|sarl|s a r l|srl|s r l|spa|s p a|sl|s l|ltda|lda|s r o|sp z o o|kft|kk|k k|sdn|bhd"
)
AFFIXES = {
    "legal form": rf"(?: (?:and |und )?(?:{_LEGAL_FORMS}))+$",
    "web prefix": r"^(?:https? )?www |^https? ",
}


def find_affix(values: Sequence[str]) -> str | None:
    """The affix that many of a column's values have."""
    for name, pattern in AFFIXES.items():
        found = [match[0] for value in values if (match := re.search(pattern, value))]
        # One ending alone may be something else, as in "Denver CO".
        if len(found) >= 0.1 * len(values) and len(set(found)) > (name == "legal form"):
            return name
    return None
