import gzip
import io
import json
import re
import shutil
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_disfl.cli.convert import convert
from spacy_disfl.corpora.__main__ import main
from spacy_disfl.corpora.docs import from_doc
from spacy_disfl.corpora.formats import FORMATS
from spacy_disfl.corpora.markup import format_markup
from spacy_disfl.corpora.registry import CORPORA
from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path, read_text

MARKED = "Fly [ to Rome, + {E I mean,} to Oslo. ]"
VOCAB = spacy.vocab.Vocab()


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(path):
    return list(DocBin().from_disk(path).get_docs(VOCAB))


def units(path):
    return [format_markup(unit) for doc in load(path) for unit in from_doc(doc)]


@pytest.mark.parametrize("packing", [None, "zip", "gztar", "xztar"])
def test_markup_survives_conversion_from_a_folder_or_an_archive(here, packing, capsys):
    put(here / "in/deep/a.txt", f"{MARKED}\nIt's fine.\n")
    put(here / "in/deep/._a.txt", b"\0\5")
    put(here / "in/notes.md", "[")
    source = here / (shutil.make_archive("packed", packing, "in") if packing else "in")
    convert("markup", [source], here / "new/out.spacy")
    assert units("new/out.spacy") == [MARKED, "It's fine."]
    assert "2 docs, 2 units, 9 words" in capsys.readouterr().out


@pytest.mark.parametrize(("format", "groups"), [("fluent", [[]]), ("text", [None])])
def test_fluent_text_is_labelled_and_plain_text_is_not(here, format, groups):
    source = put(here / "a.txt", "Café + 1".encode("cp1252"))
    convert(format, [source], here / "out.spacy", encoding="cp1252")
    docs = load("out.spacy")
    assert [list(d.spans["disfluency"]) if d.spans else None for d in docs] == groups
    assert docs[0].text == "Café + 1"


def test_skipped_pairs_are_reported(here, capsys):
    convert("pairs", [put(here / "a.tsv", "I I do\tI do\nyes\tno")], here / "out.spacy")
    assert "skipped pairs that deletion alone cannot mend: 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "hi", {"format": "xml"}, "Choose from: markup"),
        ("a.txt", "hi", {"output": "a.txt"}, "named .spacy"),
        ("a.spacy", "hi", {"output": "a.spacy"}, "also an input"),
        ("a.txt", "hi", {"lang": "english"}, "--lang 'english'"),
        ("a.txt", "hi", {"encoding": "utf-9"}, "Unknown --encoding"),
        ("a.txt", b"caf\xe9", {}, "a.txt is not utf-8.*--encoding"),
        ("a.txt", b"\0\1", {}, "binary"),
        ("a.txt", "# only a comment", {}, "holds no words"),
        ("a.tsv", "yes\tno", {"format": "pairs"}, "cannot mend: 1"),
        ("a.zip", "hi", {}, "Cannot read .*a.zip"),
        ("a.tar.gz", "hi", {}, "Cannot read .*a.tar.gz"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(here, name, content, options, message):
    settings = {"format": "markup", **options, "output": here / options.get("output", "o.spacy")}
    source = put(here / name, content)
    with pytest.raises(DisflError, match=message) as error:
        convert(inputs=[source], **settings)
    assert "\n" not in str(error.value)
    assert list(here.iterdir()) == [source]


def test_help_lists_every_format():
    assert set(FORMATS) <= set(re.findall(r"\w+", convert.__doc__.partition("Examples")[0]))


def test_fluent_corpora_are_unique_disjoint_and_free_of_excluded_lines(here):
    secret = "This sentence belongs to the evaluation and to nothing else."
    news = [f"News number {n}." for n in range(300)]
    extra = ["NEWS number 1", f"It begins. {secret}", "hello, there"]
    opus = here / "data/opus-mt-testsets/testsets/deu-eng"
    put(opus / "newstest2020.eng", "\n".join(news + extra))
    put(opus / "tatoeba-test-v2021-08-07.eng", "\n".join([*news, "Tom ran."]))
    put(here / "data/en-wikipedia/tune.tsv", "It rained .\tx")
    put(here / "data/en-ewt/sources/a.conllu", "1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\n")
    exclude = put(here / "held.txt.gz", gzip.compress(f"Hello there!\n{secret}".encode()))
    main(["fluent"], data=here / "data", exclude=exclude)
    train, dev = units("corpus/news-train.spacy"), units("corpus/fluent-dev.spacy")
    assert dev
    assert sorted(train + dev) == sorted(news)
    assert units("corpus/tatoeba-train.spacy") == ["Tom ran."]
    assert len(load("corpus/news-train.spacy")) == 3
    assert len(load("corpus/fluent-dev.spacy")) == len(dev)


def test_examples_that_begin_alike_stay_in_one_split(here):
    lines = [
        f"{start}take bus {n} {end}"
        for n in range(50)
        for start, end in [("", "home"), ("{F uh} ", "out")]
    ]
    put(here / "assets/examples/a.txt", "\n".join(lines))
    main(["examples"])
    train, dev = (
        {line.split()[-2] for line in units(f"corpus/examples-{split}.spacy")}
        for split in ("train", "dev")
    )
    assert train.isdisjoint(dev)
    assert len(train | dev) == 50


def test_rev16_becomes_pairs(here):
    header = "token|speaker|punctuation\n"
    folder = here / "assets/downloads/rev16"
    put(folder / "verbatim_transcripts/nlp_references/1.nlp", f"{header}Um|1|,\n<laugh>|1|\nhi|1|.")
    put(folder / "nonverbatim_transcripts/nlp_references/1.nlp", f"{header}Hi|2|.")
    main(["rev16"])
    assert json.loads(read_text("corpus/rev16.jsonl")) == {"text": "Um, hi.", "fluent": "Hi."}


def test_a_missing_corpus_says_where_to_get_it(here):
    put(here / "project.yml", "assets:\n- {dest: downloads/swda/swda.zip, url: 'https://x.test/z'}")
    with pytest.raises(DisflError, match=r"swda is missing.*https://x\.test/z"):
        main(["swda"])


@pytest.mark.parametrize(
    ("path", "outputs"),
    [
        ("/swda/sw_0001_3999.utt.csv", ["swda-train"]),
        ("/swda/sw_0001_4153.utt.csv", ["swda-test"]),
        ("/swda/sw_0001_4154.utt.csv", []),
        ("/swda/sw_0001_4500.utt.csv", ["swda-dev"]),
        ("/words/ES2002a.A.words.xml", ["ami-train", "speech-ami"]),
        ("/words/ES2008a.A.words.xml", ["ami-dev"]),
        ("/words/IS1009d.B.words.xml", ["ami-test"]),
        ("/earnings21/transcripts/nlp_references/1.nlp", ["speech-earnings21"]),
        ("/earnings22/transcripts/nlp_references/1.nlp", []),
        ("/rev16/verbatim_transcripts/nlp_references/1.nlp", []),
        ("/gum/dep/GUM_vlog_a.conllu", ["gum-train"]),
        ("/gum/_build/src/dep/GUM_vlog_a.conllu", []),
    ],
)
def test_held_out_files_reach_no_training_set(path, outputs):
    parts = [part for parts in CORPORA.values() for part in parts]
    assert [part.output for part in parts if re.search(part.pattern, path)] == outputs


def test_text_is_read_as_it_is(here, monkeypatch):
    assert read_text(put(here / "a", "\ufeffa\r\nb\r")) == "\ufeffa\r\nb\r"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\r\n")))
    assert read_text("-") == "a\r\n"
    monkeypatch.setattr("spacy_disfl.files.MAX_BYTES", 3)
    with pytest.raises(DisflError, match="over the limit"):
        read_text("a")
    with pytest.raises(DisflError, match="Cannot read b: No such file"):
        read_text("b")


def test_a_failed_write_changes_nothing_and_a_good_one_keeps_the_mode(here):
    path = put(here / "a.txt", "old")
    path.chmod(0o640)
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (list(here.iterdir()), path.read_text()) == ([path], "old")
    with atomic_path(path) as temporary:
        assert temporary.suffix == ".txt"
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)
