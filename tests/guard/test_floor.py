"""The floor of patterns, in any script."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gate.guard import PatternFloor


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("h[^é]lp", "help"), ("a fit", "a \N{LATIN SMALL LIGATURE FI}t")],
    ids=["only as it was written", "in a ligature"],
)
def test_the_floor_finds_a_pattern(pattern, text):
    assert PatternFloor([pattern])(text)


@pytest.mark.parametrize(
    ("pattern", "text", "hit"),
    [
        ("não consigo respirar", "NAO  CONSIGO\nRESPIRAR", True),
        ("convulsion", "una convulsio\u0301n", True),
        ("can't breathe", "I can\u2019t brea\u200bthe", True),
        (r"\Bpain", "pain", False),
        (r"took \d+ \S+", "Took 40 pills", True),
        ("chest pain", "chestnut", False),
    ],
)
def test_the_pattern_floor(pattern, text, hit):
    assert PatternFloor(["other", pattern])(text) == PatternFloor(pattern)(text) == hit


def test_a_backspace_is_no_word_boundary():
    with pytest.raises(ValueError, match="control character"):
        PatternFloor(["\bstroke\b"])


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("죽고 싶어요?", "죽고  싶어"),
        ("죽[고을]래", "죽을래"),
        ("[가-힣]", "약"),
        (r"a\n\nb", "a\n\nb"),
    ],
)
def test_the_floor_in_korean_and_across_lines(pattern, text):
    assert PatternFloor(pattern)(text)


LETTERS = "aİıßſéñ ёЙΣς죽고싶어がパｶ자ًشآی\u200cकिंज़ไม่ệשָׁﬁ①㎎👩\u200d\u0301\u00a0\u2019"  # noqa: RUF001


@settings(max_examples=1500)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(LETTERS),
            st.sampled_from(LETTERS),
            st.sampled_from(
                [
                    "{0}",
                    "{0}?{1}",
                    "{0}+",
                    "{0}{{1}}",
                    "[{0}{1}]",
                    "[{0}-{0}]",
                    "[^{1}]",
                    ".",
                    r"\w",
                    r"\S",
                    "({0}|{1})",
                    "(?<!{1}){0}",
                ]
            ),
        ),
        min_size=1,
        max_size=4,
    ),
    st.text(LETTERS, max_size=2),
    st.booleans(),
)
def test_whatever_re_matches_the_floor_matches(parts, around, is_upper):
    pattern = "".join(form.format(first, second) for first, second, form in parts)
    text = (
        around
        + "".join(first + second * ("?{1}" in form) for first, second, form in parts)
        + around
    )
    text = text.upper() if is_upper else text
    assume(re.search(pattern, text, re.IGNORECASE))
    assert PatternFloor(pattern)(text)
