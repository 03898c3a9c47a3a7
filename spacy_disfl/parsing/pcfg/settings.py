"""What can be set in training and parsing. The defaults were chosen on 100,000 words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from spacy_disfl.errors import DisflError


def _between(least: float, most: float, *, default: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    # Grammars from different seeds make different errors, and vote. Time grows with their number.
    grammars: int = _between(1, 32, default=3)
    # Rounds of splitting every subcategory in two. Each takes up to eight times the memory.
    splits: int = _between(0, 6, default=4)
    merged_share: float = _between(0, 1, default=0.5)  # of each round's splits, undone again
    # Passes of EM after a split, after a merge, and when continuing from another parser
    split_passes: int = _between(1, 1000, default=15)
    merge_passes: int = _between(0, 1000, default=3)
    start_passes: int = _between(1, 1000, default=3)
    # The share of its rules, or of its words, that a subcategory takes from its whole symbol
    rule_smoothing: float = _between(0, 1, default=0.03)
    word_smoothing: float = _between(0, 1, default=0.1)
    # How many sightings of a word weigh as much as its spelling, for its subcategory and its tag
    word_prior: float = _between(0, 1000, default=12.0)
    tag_prior: float = _between(0.001, 1000, default=0.5)
    # The posterior that an edge needs, in the unsplit grammar and then in the first split one
    coarse_threshold: float = _between(0, 1, default=1e-4)
    fine_threshold: float = _between(0, 1, default=1e-6)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, (least, most) = getattr(self, setting.name), setting.metadata["range"]
            is_whole = setting.type is int
            if (
                not isinstance(value, int if is_whole else int | float)
                or not least <= value <= most
            ):
                raise DisflError(
                    f"The PCFG's {setting.name} is {value!r}: "
                    f"give a {'whole ' * is_whole}number from {least} to {most}."
                )

    def changed(self, values: Mapping[str, Any]) -> Settings:
        names = [setting.name for setting in fields(self)]
        if unknown := values.keys() - names:
            raise DisflError(f"The PCFG has no setting {min(unknown)!r}: use {', '.join(names)}.")
        return replace(self, **values)
