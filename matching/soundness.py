"""Whether the matches that were found without labels can be believed."""

from math import isnan

import numpy as np

from .fields import Field
from .mixture import FEW, Mixture
from .records import Layout
from .regression import Array
from .sample import Sample


def is_sound(layout: Layout, mixture: Mixture, sample: Sample, records: int, copies: int) -> bool:
    """Whether the matches look like duplicates, and not like product variants or a series of things."""
    matched, confirmed = mixture.matched, is_confirmed(mixture)
    if (
        matched.sum() < FEW
    ):  # in running text, duplicates can be among the lookalikes with nothing to mark them
        lookalikes = ((sample.likeness > 0.5) & sample.drawn).sum() / sample.share
        return layout.of_kind("text") != layout.descriptive or lookalikes < max(2 * FEW, 0.05 * records)
    apart = [(field, share) for field in mixture.fields if not isnan(share := field.share_apart(matched))]
    most = max(field.information for field, _ in apart)
    telling = [(field, share) for field, share in apart if field.information >= 0.5 * most]
    # A text that is compared word by word disagrees only for good reason, so less of that is allowed.
    if (
        all(share > (0.3 if "swapped" in field.standing else 0.5) for field, share in telling)
        and not confirmed
    ):
        return False
    pairs = matched.sum() / sample.share
    involved = len(np.union1d(sample.left[matched], sample.right[matched])) / sample.share
    if involved + copies > 0.2 * records:
        return True
    # Where few records have a duplicate, lookalikes can outnumber them. They differ more, or come in crowds.
    shares = [share for _, share in apart]
    names_differ = max((share for field, share in telling if field.column.open_ended), default=0) > 0.35
    is_series = max(shares) > 0.5 and pairs > 0.7 * involved and not confirmed  # as a yearly editorial is
    return bool(pairs < involved and not is_series and not (names_differ and np.mean(shares) > 0.3))


def is_confirmed(mixture: Mixture) -> bool:
    """Whether the matches agree in an identifier, such as an email address or a barcode."""
    matched = mixture.matched
    return matched.sum() >= FEW and any(
        np.mean(field.level[matched] >= 0) > 0.25 and field.share_apart(matched) < 0.25
        for field in mixture.fields
        if field.is_identifier
    )


def rejects_the_alike(fields: list[Field], sample: Sample, matched: Array, records: int) -> bool:
    """Whether crowds of rejected pairs share a text, or many are more alike than the typical match.

    Records of one large organisation share a name and little else, so EM takes them to be merely related.
    Households and albums are too small to give such crowds.
    """
    accepted, rejected = sample.likeness[matched & sample.drawn], ~matched & sample.drawn
    drawn_records = records * sample.share
    crowd = max(2 * len(accepted), 1.5 * drawn_records)
    texts = [field for field in fields if field.column.kind == "text"]
    if any(np.sum(field.pairs_that_are("same") & rejected) > crowd for field in texts):
        return True
    if len(accepted) < 20:  # too few to say what is typical
        return False
    alike = np.sum(sample.likeness[rejected] > np.median(accepted))
    return bool(alike > max(0.5 * len(accepted), 0.05 * drawn_records))


def confuses_households(mixture: Mixture, matched: Array, drawn: Array) -> bool:
    """Whether many accepted pairs may be housemates, or many rejected ones a person who has moved.

    An address fills several columns, which EM counts one by one, so it can outweigh all that is personal.
    """
    identifiers = [field for field in mixture.fields if field.is_identifier]
    shared = np.sum([field.pairs_that_are("same") for field in identifiers], axis=0)
    # One proves little, as it may be a postcode or a landline.
    identified = (shared >= 2) & (shared > np.sum([field.pairs_apart for field in identifiers], axis=0))
    for field in mixture.fields:
        if field.column.given_name:
            identified &= ~field.pairs_apart
    texts = [field.pairs_that_are("same") for field in mixture.fields if field.column.kind == "text"]
    at_one_address = matched & ~identified & np.any(texts, axis=0)
    # With little else to go by, a leading first name may have been set aside as if it were an owner.
    leading = mixture.observed[:2] if len(identifiers) < 2 else []
    names = [f for f in [*leading, *mixture.fields] if f.column.kind == "short" or f.column.given_name]
    suspects = [identified & ~matched, *(at_one_address & field.pairs_apart for field in names)]
    return bool(max(np.sum(pairs & drawn) for pairs in suspects) >= max(FEW, 0.1 * np.sum(matched & drawn)))
