import re
from html.parser import HTMLParser

import pytest
from spacy import displacy

from spacy_disfl import Preview, displacy_options, parse

SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\nAnn: So we\n\n"
    "2\n01:00:02,000 --> 01:00:03,000\nBob: Um, I,\n\n"
    "3\n01:00:03,000 --> 01:00:04,000\nI like it.\n"
)


class Page(HTMLParser):
    """The elements of a page, and its speech without the elements in `hidden`."""

    def __init__(self, source, *hidden):
        super().__init__()
        self.hidden, self.open, self.elements, self.speech = {*hidden}, [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.add(tag)
        if self.open or ("dir", "auto") in attributes:
            self.open.append(tag)

    def handle_endtag(self, tag):
        del self.open[-1:]

    def handle_data(self, data):
        self.speech += data if self.open and not self.hidden & {*self.open} else ""


def test_plain_text_has_times_speakers_and_marks(nlp):
    assert Preview(parse(SRT), nlp).text() == (
        "00:01 Ann: So we\n01:00:02 Bob: [-Um-], [-I-],\n01:00:03 Bob: I like it.\n"
    )


def test_a_terminal_strikes_what_goes_and_underlines_what_stays(nlp):
    text = Preview(parse(SRT), nlp).text(color=True)
    styles = {word: codes for codes, word in re.findall(r"\x1b\[([\d;]+)m(\w+)\x1b", text)}
    assert [styles[word] for word in ("Um", "I", "like")] == ["9;33", "9;34", "4;32"]
    assert styles["repetition"] == "34"


def test_a_phrase_that_only_the_settings_remove_is_struck(rules):
    assert Preview(parse("It is really so"), rules(remove=["really"])).text() == (
        "It is [-really-] so\n"
    )


@pytest.mark.parametrize(
    "text", ["Um, we go, uh.", "Um, like, b-but I, I do", "So (um) 1 < 2 & uh 3", "Fluent."]
)
def test_the_page_holds_the_original_and_the_clean_text(nlp, text):
    page = Preview(parse(text), nlp).html()
    assert Page(page, "ins").speech == text
    assert Page(page, "del", "s", "span").speech == nlp(text)._.fluent_text


def test_a_transcript_can_drive_neither_browser_nor_terminal(nlp):
    attack = "<script>alert(1)</script><img src=x>\\u001b[2J"
    source = f'{{"text": "um {attack}", "speaker": "{attack}"}}'
    preview = Preview(parse(source, "jsonl", name="</title><script>\x1b\udc80"), nlp)
    page = Page(preview.html().encode().decode(), "ins")
    assert not page.elements & {"script", "img", "link"}
    assert "<script>alert(1)</script>" in page.speech
    assert "\x1b" not in preview.text()
    assert Page(preview._repr_html_()).elements == {"iframe"}


def test_displacy_draws_the_spans(nlp):
    doc = nlp("Um, I I think 1 <script> 2")
    drawn = displacy.render(doc, style="span", options=displacy_options(), jupyter=False)
    assert "FILLER" in drawn and "REPARANDUM" in drawn
    assert displacy_options()["colors"]["FILLER"] in drawn
    assert "script" not in Page(drawn).elements
