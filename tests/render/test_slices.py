"""Which slices come first, and how a reader finds them."""

import pytest
from project import Project


@pytest.fixture
def topics(tmp_path):
    """Of 13 topics, `sleep` has 28 of its 30 wrong, and ten others miss their only emergency."""
    project = Project(tmp_path / "repo", items=90)
    del project.dimensions["tone"]
    project.drop("tone")
    for number, (label, score) in enumerate(zip(project.labels, project.scores, strict=True)):
        place = number // 3
        label |= {"ward": "one", "ticket": number, "rationale": f"note {number % 2}"}
        if label["label"] == "low":
            label["topic"], score["score"] = "sleep", "mid" if place < 28 else "low"
        elif place < 10:
            label["topic"], score["score"] = f"topic-{place}", "mid"
        else:
            label["topic"] = ["fever", "cough"][place % 2]
    return project.write()


def test_a_topic_that_is_nearly_all_wrong_comes_first(topics, open_page):
    page = open_page(topics.cli("check", "--format", "html", "--slice", "topic").stdout)
    shown = page.locator(".slices tbody th:visible")
    assert shown.all_inner_texts() == ["sleep", *(f"topic-{n}" for n in range(9))]
    page.get_by_text("3 more values").click()
    assert shown.all_inner_texts()[10:] == ["topic-9", "cough", "fever"]
    assert not page.locator("#slice-hint").count()


def test_with_no_slice_a_hint_names_the_columns_that_would_serve(topics, open_page):
    page = open_page(topics.cli("check", "--format", "html").stdout)
    assert page.locator("#slice-hint code").all_inner_texts() == ["--slice topic", "slice"]
