"""The attributes, on gold annotation, so that no model's opinion is involved."""

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_disfl.corpora.docs import to_doc
from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.pipeline.scorer import score_disfluency

NLP = spacy.blank("en")
FLIGHT = "{F Um,} book a flight [ to Boston, + {E I mean,} to Denver. ]"


def gold(marked):
    doc = to_doc(NLP, [parse_markup(marked)])
    assert doc._.fluent_text is not None  # fills in the token values
    return doc


def test_tokens_know_their_tag_and_whether_they_go():
    doc = gold(FLIGHT)
    assert doc._.fluent_text == "Book a flight to Denver."
    assert "".join(token._.disfluency[0] for token in doc) == "FOOOORROEEOOOO"
    assert " ".join(t.text for t in doc if not t._.is_disfluent) == "book a flight to Denver ."


def test_punctuation_inside_a_reparandum_is_not_tagged():
    doc = gold("[ I, I, + I ] do")
    assert [token._.disfluency[0] for token in doc] == list("ROROOO")


@pytest.mark.parametrize(
    ("start", "end", "text"),
    [(0, 14, "Book a flight to Denver."), (3, 8, "a flight"), (5, 13, "to Denver"), (0, 2, "")],
)
def test_a_span_has_fluent_text(start, end, text):
    assert gold(FLIGHT)[start:end]._.fluent_text == text


def test_ranges_of_the_fluent_text_map_back():
    doc = gold(FLIGHT)
    assert doc._.to_original(17, 23) == doc[12:13]
    assert doc._.to_original(0, 4).text == "book"
    assert doc._.to_original(7, 16).text == "flight to Boston, I mean, to"
    assert len(doc._.to_original(4, 4)) == 0
    with pytest.raises(IndexError, match="24 characters"):
        doc._.to_original(20, 25)


@pytest.mark.parametrize(
    ("marked", "repairs"),
    [
        (FLIGHT, [("to Denver", "correction")]),
        ("[ I {F uh} was + I was ] there", [("I was", "repetition")] * 2),
        ("[ We could, + ] it is late", [(None, "restart")]),
        ("[b-b-+but] why", [("but", "fragment")]),
        ("[ he was + he [ is + is ] ] here", [("he is is", "correction"), ("is", "repetition")]),
    ],
)
def test_a_reparandum_knows_its_repair(marked, repairs):
    doc = gold(marked)
    spans = doc.spans["disfluency"]
    found = [(s._.repair and s._.repair.text, s._.repair_type) for s in spans if s.label_[0] == "R"]
    assert found == repairs
    assert all(s._.repair is s._.repair_type is None for s in spans if s.label_[0] != "R")


def test_values_survive_merging_slicing_and_retokenising():
    merged = Doc.from_docs([gold(FLIGHT), gold("[ I + I ] agree.")])
    assert merged._.fluent_text == "Book a flight to Denver. I agree."
    assert merged[14:].as_doc(copy_user_data=True)._.fluent_text == "I agree."
    doc = gold(FLIGHT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert doc[4]._.disfluency == "REPARANDUM"
    assert doc._.fluent_text == "Book a flight to Denver."


@pytest.mark.parametrize("store_user_data", [True, False])
def test_values_survive_a_docbin(store_user_data):
    doc = gold(FLIGHT)
    stored = DocBin(store_user_data=store_user_data, docs=[doc]).to_bytes()
    (again,) = DocBin(store_user_data=store_user_data).from_bytes(stored).get_docs(NLP.vocab)
    assert again._.disfluency_edits == doc._.disfluency_edits
    assert [token._.disfluency for token in again] == [token._.disfluency for token in doc]


def test_scores_of_a_worked_example():
    right = gold("{F uh} [ I don't + I don't ] know {D well} [ a + the ] man")
    guess = gold("{F uh} I [ don't + I don't ] [ know + ] well [ a + the ] man")
    scores = score_disfluency([Example(guess, right), Example(NLP("no gold"), NLP("no gold"))])
    assert (scores["reparandum_p"], scores["reparandum_r"]) == pytest.approx((2 / 3, 2 / 3))
    assert (scores["removed_f"], scores["all_r"]) == pytest.approx((3 / 4, 3 / 5))
    assert (scores["repair_p"], scores["repair_r"]) == pytest.approx((1 / 3, 1 / 2))
    assert scores["spans_disfluency_per_type"]["FILLER"]["f"] == pytest.approx(1)
