import pytest

from spacy_disfl.scheme import bare, repair_type


@pytest.mark.parametrize(
    ("reparandum", "repair", "kind"),
    [
        ("i", "i", "repetition"),
        ("i i was i was", "i was", "repetition"),
        ("in th-", "in the", "repetition"),
        ("to boston", "to denver", "correction"),
        ("was i", "i was", "correction"),
        ("we went", "", "restart"),
        ("b- b-", "but", "fragment"),
    ],
)
def test_repair_types(reparandum, repair, kind):
    assert repair_type(reparandum.split(), repair.split()) == kind


@pytest.mark.parametrize(
    ("word", "expected"),
    [('"Um,', "um"), ("th-,", "th-"), ("go--", "go"), ("Uh-huh.", "uh-huh"), ("--", "")],
)
def test_bare_words(word, expected):
    assert bare(word) == expected
