"""The 2018 system as users meet it: through the one component."""

import io
import json
import zlib

import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.training import Example
from spacy.util import fix_random_seed, load_config
from thinc.api import Adam

from spacy_disfl.corpora.docs import to_doc
from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.corpora.mixture import UNLABELLED
from spacy_disfl.errors import DisflError
from spacy_disfl.pipeline.architectures import make_multitask, read_bundled
from spacy_disfl.pipeline.logs import loss_logger, record

LINES = {
    "{F um} [ i + i ] think so {F uh}": "i think so",
    "fly [ to boston + {E i mean} to denver ]": "fly to denver",
    "{D well} it was very good": "well it was very good",
}
NEWS = "[ the + the ] bank rose"


def build(rootpath, **parts):
    fix_random_seed(0)
    config = load_config(rootpath / "configs/paper.cfg", interpolate=True)
    model = config["components"]["disfluency"]["model"]
    model |= {"width": 32, "heads": 2, "hidden_width": 32, "multitask": model["multitask"] | parts}
    nlp = spacy.blank("en")
    nlp.add_pipe("disfluency", config={"model": model})
    golds = [to_doc(nlp, [parse_markup(line)]) for line in (*LINES, NEWS)]
    golds[-1].user_data[UNLABELLED] = True
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in golds]
    nlp.initialize(lambda: examples)
    return nlp, examples


@pytest.fixture(scope="module", params=[True, False], ids=["two labels", "five tags"])
def trained(request):
    nlp, examples = build(request.config.rootpath, two_labels=request.param)
    optimizer = Adam(0.004)
    for _ in range(60):
        # Labelled lines alone: on a batch of four the adversary never settles.
        nlp.update(examples[:-1], sgd=optimizer)
    return nlp, examples[:-1], request.param


def test_it_overfits_saves_reloads_and_predicts_the_same(trained, tmp_path):
    nlp, examples, _ = trained
    nlp.to_disk(tmp_path)
    texts = ["", *(example.text for example in examples)]
    before, after = (list(pipeline.pipe(texts)) for pipeline in (nlp, spacy.load(tmp_path)))
    assert [doc._.fluent_text for doc in after] == ["", *LINES.values()]
    for a, b in zip(before, after, strict=True):
        assert [t._.disfluency_score for t in a] == [t._.disfluency_score for t in b]


def test_e_is_written_as_a_reparandum_and_scored_as_removed(trained):
    nlp, examples, two_labels = trained
    docs = list(nlp.pipe(example.text for example in examples))
    tags = {token._.disfluency for doc in docs for token in doc}
    scores = nlp.evaluate(examples)
    assert scores["removed_f"] == pytest.approx(1)
    if two_labels:
        assert tags == {"O", "REPARANDUM"}
        assert scores["reparandum_f"] is None
        assert not any(doc.spans["disfluency_repairs"] for doc in docs)
    else:
        assert len(tags) == 5
        assert scores["reparandum_f"] == pytest.approx(1)


@settings(max_examples=12)
@given(words=st.lists(st.sampled_from("um i to boston mean so zebra".split()), max_size=100))
def test_the_output_is_the_source_with_words_dropped(trained, words):
    doc = trained[0](" ".join(words))
    kept = [token.text for token in doc if token._.disfluency in ("O", "DISCOURSE")]
    assert doc._.fluent_text.split() == [token.text for token in doc if not token._.is_disfluent]
    remaining = iter(doc._.fluent_text.split())
    assert all(word in remaining for word in kept)


def test_every_loss_and_the_accuracy_are_reported(request):
    nlp, examples = build(request.config.rootpath)
    losses = nlp.update(examples, sgd=False)
    names = "labels words discriminator labelled_encoder unlabelled_encoder accuracy".split()
    assert all(losses[f"disfluency_{name}"] > 0 for name in names)


def test_the_logger_averages_each_measure_over_the_batches_that_had_it():
    losses, printed = {}, io.StringIO()
    record(losses, "pipe", {"words": 3.0, "accuracy": 0.75})
    record(losses, "pipe", {"words": 1.0})
    log, _ = loss_logger()(None, printed)
    log(None)
    log({"step": 2, "seconds": 1, "losses": losses, "score": 0.5})
    assert printed.getvalue() == "step 2  1 s  pipe_words 2.000  pipe_accuracy 0.750  score 0.500\n"


@pytest.mark.parametrize(
    "setting", [{"decoder_layers": -1}, {"label_weight": 0.0}, {"adversary_weight": -1.0}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(DisflError, match=next(iter(setting))):
        make_multitask(**setting)


def test_a_pipeline_of_format_1_loads_and_predicts_the_same():
    """Format 1 had no sizes for the paper's parts."""
    cfg, files = read_bundled("fast")
    sizes = json.loads(files["sizes.json"])
    old = "pieces width heads hidden_width layers shared_layers outputs word_matches".split()
    files["sizes.json"] = json.dumps({name: sizes[name] for name in old}).encode()
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("disfluency", config={"model": {"name": "fast"}})
    tagger.load_weights()
    tagger.model.shims[0]._files = files
    model = tagger.model.to_bytes()
    cfg = json.dumps(cfg | {"format": 1, "checksum": zlib.crc32(model)}).encode()

    other = spacy.blank("en")
    other.add_pipe("disfluency").from_bytes(srsly.msgpack_dumps({"cfg": cfg, "model": model}))
    scores = [[t._.disfluency_score for t in each("Um, we we can go.")] for each in (nlp, other)]
    assert scores[0] == scores[1]
    assert scores[0][2] > 0.5
