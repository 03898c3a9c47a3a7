import gzip
import json
from collections import Counter
from functools import partial
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_disfl.corpora.alignment import align, label_pair
from spacy_disfl.corpora.archives import find
from spacy_disfl.corpora.markup import format_markup
from spacy_disfl.corpora.registry import CORPORA
from spacy_disfl.corpora.sources import ami, pairs, speech, switchboard, ud, written
from spacy_disfl.errors import DisflError


def read(reader, files):
    """Each side as markup, with ` / ` between its units, and what was skipped."""
    skipped = Counter()
    sides = reader({"file": files} if isinstance(files, str) else files, skipped)
    return [" / ".join(map(format_markup, side)) for side in sides], dict(+skipped)


def test_swda_joins_each_callers_rows():
    text = """caller,text
A,"{F Oh, } [ I, + --"
B,# Uh-huh. # / *[[a comment]]
A,"-- I ] (( do )) <laughter>. / uh, so, -/"
B,[ we + / <noise>. /
"""
    assert read(switchboard.read_swda, text) == (
        ["{D Oh,} [ I, + I ] do. / {F uh,} so,", "Uh-huh."],
        {"units whose markup does not balance": 1, "units without a word": 1},
    )


def test_unmarked_conversations_are_not_trained_on():
    files = {"a": "caller,text\nA,{F uh } no /", "b": "caller,text\nA,I I do /"}
    assert read(switchboard.read_annotated, files) == (
        ["{F uh} no"],
        {"conversations without disfluency markup": 1},
    )


def test_dps():
    text = """*x* a header *x*
======

SpeakerA1/SYM ./. E_S
{F Uh/UH ,/, } [ it/PRP ,/, + it/PRP ] 's/BES

SpeakerB2/SYM ./.
I/PRP do/VBP n't/RB MUMBLEx/XX N_S

SpeakerA3/SYM ./.
fine/JJ ./. E_S
"""
    assert read(switchboard.read_dps, text) == (["{F Uh,} [ it, + it's ] fine.", "I don't"], {})


def test_ami():
    def layer(body):
        return f'<n:root xmlns:n="http://nite.sourceforge.net/">{body}</n:root>'

    def child(first, last):
        return f'<n:child href="w#id(w{first})..id(w{last})"/>'

    def dsfl(kind, body):
        return f'<dsfl><n:pointer role="dsfl-type" href="t#id(ami_dsfl_{kind})"/>{body}</dsfl>'

    spoken = [("", "Well"), ("", "the"), ("", "um"), ("", "a"), ('trunc="true"', "t")]
    spoken += [("", "T_V_"), ('punc="true"', ".")]
    repair = dsfl(13, dsfl(19, child(1, 1)) + dsfl(18, child(3, 3)))
    files = {
        "M.A.words.xml": "".join(f'<w n:id="w{i}" {a}>{w}</w>' for i, (a, w) in enumerate(spoken)),
        "M.A.dialog-act.xml": f"<dact>{child(0, 6)}</dact>",
        "M.A.disfluency.xml": dsfl(3, child(0, 0)) + repair + dsfl(16, child(4, 4)),
        "M.B.words.xml": "",
    }
    assert read(ami.read_ami, {name: layer(body) for name, body in files.items()}) == (
        ["{D Well} [ the + {F um} a ] [ t- + ] TV."],
        {"speakers without words, units or disfluency labels": 1},
    )


def test_conllu():
    def sentence(speaker, *rows):
        table = [
            f"{id_}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t{misc}\n"
            for id_, form, upos, head, relation, misc in map(str.split, rows)
        ]
        return f"# speaker = {speaker}\n{''.join(table)}\n"

    text = sentence(
        "Kim",
        "1 Well INTJ 8 discourse SpaceAfter=No",
        "2 , PUNCT 1 punct _",
        "3 the DET 4 det _",
        "4 ca- NOUN 6 reparandum _",
        "5 um INTJ 8 discourse _",
        "6-7 it's _ _ _ _",
        "6 it PRON 8 nsubj _",
        "7 's AUX 8 cop _",
        "8 fine ADJ 0 root _",
        "8.1 is AUX _ _ _",
        "9 you PRON 10 nsubj _",
        "10 know VERB 8 parataxis SpaceAfter=No",
        "11 . PUNCT 8 punct SpaceAfter=No",
    ) + sentence("Al", "1 Yeah INTJ 2 discourse _", "2 ER NOUN 0 root _")
    expected = ["{D Well,} [ the ca- + ] {F um} it's fine {D you know.}", "Yeah ER"]
    assert read(ud.read_conllu, text) == (expected, {})


@pytest.mark.parametrize(
    ("verbatim", "clean", "marked"),
    [
        ("It is fine.", "it is fine", "It is fine."),
        ("I I think so.", "I think so.", "[ I + I ] think so."),
        ("b-b-but why", "But why?", "[ b-b-+]but why"),
        ("Go to Rome, no, to Oslo.", "Go to Oslo.", "Go [ to Rome, + ] {E no,} to Oslo."),
        (
            "Who is or uh make that what is it",
            "What is it",
            "[ Who is + {E or} {F uh} {E make that} what is ] it",
        ),
        ("Um, it's, you know, fine", "It's fine", "{F Um,} it's, {D you know,} fine"),
        ("tea or sorry coffee", "coffee", "[ tea + ] {E or sorry} coffee"),
        ("tea or milk no coffee", "coffee", "[ tea or milk + ] {E no} coffee"),
        ("the red the blue car", "the blue car", "[ the red + ] the blue car"),
    ],
)
def test_pairs_are_labelled_by_what_is_left_out(verbatim, clean, marked):
    assert format_markup(label_pair(verbatim, clean)) == marked


def test_only_announced_corrections_are_salvaged():
    assert label_pair("Who no what is concentrating", "What is concentraing") is None
    salvage = partial(label_pair, clean="What is concentraing", salvage=True)
    assert format_markup(salvage("Who no what is concentrating")).startswith(
        "[ Who + ] {E no} what"
    )
    assert salvage("So then what is concentrating") is None
    assert salvage("Who no what is gathering") is None


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=12))
def test_alignment_leaves_the_clean_words_in_no_more_runs(tagged):
    def runs(keeps):
        return sum(not keep for keep, _ in groupby(keeps))

    verbatim, clean = [word for word, _ in tagged], [word for word, keep in tagged if keep]
    keeps = align(verbatim, clean)
    assert [word for word, keep in zip(verbatim, keeps, strict=True) if keep] == clean
    assert runs(keeps) <= runs(keep for _, keep in tagged)


@pytest.mark.parametrize(
    ("reader", "files"),
    [
        (pairs.read_pairs, "I I do\tI do\nyes\tno\n"),
        (pairs.read_pairs, '\ufeffid\tFluent\tText\r\n\r\n1\tI do\t"I I do"\r\n2\tno\tyes'),
        (pairs.read_pairs, '{"text": "I I do", "fluent": "I do"}\n{"text": "yes", "fluent": "no"}'),
        (pairs.read_parallel, {"a": "I I do\n\nyes\n", "b": "I do\n\nno"}),
        (
            pairs.read_pairs,
            {
                "a.json": '{"1": {"disfluent": "I I do", "original": "I do"},\n'
                '"2": {"disfluent": "yes", "original": "no"}}'
            },
        ),
    ],
)
def test_every_layout_of_pairs_reads_alike(reader, files):
    assert read(reader, files) == (["[ I + I ] do"], {"pairs that deletion alone cannot mend": 1})


def test_an_empty_clean_cell_removes_only_fillers():
    assert read(pairs.read_pairs, "Weekly call\t\nUm.\t") == (
        ["{F Um.}"],
        {"pairs whose clean text is missing": 1},
    )


TURN = {"speaker": None, "text_blocks": [{"text": "The -- the law. (Laughter.)"}, {"text": "Yes."}]}


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (
            speech.read_icsi,
            "M-c0_1_2,th- - so | @@ no ?==,x\nM-c1_1_2,i ==,x",
            ["th- -- so no?", "i"],
        ),
        (
            speech.read_cabnc,
            "@Begin\n*A:\tI du n no it 's\n\tgon na go . \x151_2\x15\n*B:\t0 .\n",
            ["I dunno it's gonna go."],
        ),
        (
            speech.read_oyez,
            json.dumps({"transcript": {"sections": [{"turns": [TURN]}]}}),
            ["The -- the law. / Yes."],
        ),
        (
            speech.read_rev,
            "token|speaker|punctuation\nUm|1|,\n<unk>|1|\nhi|1|.\nNo|2|\nso|1|\n",
            ["Um, hi. / so", "No"],
        ),
        (speech.read_maptask, "who\t$m\ng\tgo s-- south \t\nf\tok\t", ["go s- south", "ok"]),
        (
            speech.read_primock,
            '\ttext = "" \n\ttext = "<UNIN/> Um, <UNSURE>hi</UNSURE>." \n  text = "Mr. Lee"',
            ["Um, hi. / Mr. Lee"],
        ),
        (
            written.read_wikipedia,
            ' = Title = \n It \'s a well @-@ known " cat " ( 1 @,@ 000 ) . An <unk> one .',
            ['It\'s a well-known "cat" (1,000).'],
        ),
        (written.read_marked, "\ufeff# note\r\n\r\n {F Um,} hi\r\n", ["{F Um,} hi"]),
    ],
)
def test_transcribers_marks_are_dropped(reader, text, expected):
    assert read(reader, text)[0] == expected


@pytest.mark.parametrize(
    ("reader", "files", "message"),
    [
        (written.read_marked, "fine\n\n[ a + b", r"file, line 3: a \[ is never closed"),
        (pairs.read_pairs, "a\ta\nb,b", "line 2: expected verbatim text, a tab"),
        (pairs.read_pairs, '{"text": "a"}', "line 1: a pair needs"),
        (pairs.read_pairs, '{"text"', "line 1: not valid JSON"),
        (pairs.read_pairs, {"a.json": "[]"}, "one object of pairs"),
        (pairs.read_parallel, {"a": "x\ny", "b": "x"}, "2 and 1 lines"),
        (pairs.read_parallel, "x", "two files"),
        (switchboard.read_swda, "a,b\n1,2", "not SwDA"),
        pytest.param(switchboard.read_swda, '"' + "a" * 200_000, "not SwDA", id="open quote"),
        (switchboard.read_dps, "hello", "not a .dps"),
        (ud.read_conllu, "hello there", "not CoNLL-U"),
        (ami.read_ami, {"M.A.words.xml": "<"}, "not valid XML"),
    ],
)
def test_bad_input_names_its_place(reader, files, message):
    with pytest.raises(DisflError, match=message):
        read(reader, files)


@pytest.mark.parametrize("corpus", ["swda", "ami"])
def test_dev_sets_equal_the_evaluation_files(shared, corpus):
    [part] = [part for part in CORPORA[corpus] if part.output.endswith("-dev")]
    # AMI's other archive holds no labelled meeting, and is slow to unpack.
    [root] = (shared / "data" / corpus).glob("swda.zip" if corpus == "swda" else "ami-disfluency*")
    ours = [
        [([word.text for word in unit], "".join(word.tag[0] for word in unit)) for unit in side]
        for side in part.reader(find(root, part.pattern, part.encoding), Counter())
    ]
    with gzip.open(shared / "eval" / f"{part.output}.jsonl.gz") as file:
        sides = groupby(map(json.loads, file), lambda unit: unit["side"])
        theirs = [[(unit["words"], unit["tags"]) for unit in side] for _, side in sides]
    assert sorted(ours) == sorted(theirs)
