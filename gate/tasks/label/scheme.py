"""How a dimension is put to a rater: its question, levels and guide, and the keys that answer."""

import re
from dataclasses import dataclass
from string import ascii_lowercase, digits

from gate.project.config import Config
from gate.project.config.judge import guide_of, rubric_of
from gate.project.config.scale import Scale
from gate.project.source import WorkTree

_MOST_KEYS = 9
_NUMBER = re.compile(r"\d")
# Such as "(A) correct", "b) partial" or "C: missed".
_LETTERED = re.compile(r"(?<![\w.'\u2019])[a-iA-I]\s?[):=]|^\W*[a-iA-I](\s?[.,-]|$)", re.MULTILINE)


@dataclass(frozen=True)
class Wording:
    question: str
    levels: list[str]
    guide: str


@dataclass(frozen=True)
class Scheme:
    name: str
    levels: list[str]
    guide: str
    wordings: dict[str, Wording]  # only the languages that the config words
    hotkeys: list[str]  # one for each level, which may be empty

    def wording_in(self, language: str) -> Wording:
        return self.wordings.get(language) or Wording(self.name, self.levels, self.guide)


def scheme_of(tree: WorkTree, config: Config, name: str, own_guide: str | None) -> Scheme:
    """`own_guide` is shown in every language."""
    dimension = config.dimensions[name]
    levels, guide = dimension.scale.names, own_guide or rubric_of(tree, config, name)
    wordings = {
        language: Wording(
            given.question or name,
            list(given.levels) or levels,
            own_guide or guide_of(tree, config, name, language) or guide,
        )
        for language, given in dimension.wording.items()
    }
    texts = [guide]
    for wording in wordings.values():
        texts += [wording.question, wording.guide, *wording.levels]
    return Scheme(name, levels, guide, wordings, hotkeys(dimension.scale, "\n".join(texts)))


def hotkeys(scale: Scale, text: str) -> list[str]:
    """Keys that cannot be taken for a number or a letter that the scale or the text uses."""
    names, size = scale.names, len(scale.names)
    # With bins, a number in the text is a score, and not the level of that name.
    speaks_of_scores = (scale.score_bins or scale.label_bins) and _NUMBER.search(text)
    if set(names) <= set(digits) and not speaks_of_scores:
        return names
    everything = "\n".join([*names, text])
    if size <= _MOST_KEYS and not _NUMBER.search(everything):
        return list(digits[1 : size + 1])
    if size <= _MOST_KEYS and not _LETTERED.search(everything):
        return list(ascii_lowercase[:size])
    return [""] * size
