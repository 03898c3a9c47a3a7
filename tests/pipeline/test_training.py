import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example
from spacy.util import fix_random_seed, load_config
from thinc.api import Adam

from spacy_disfl.corpora.docs import to_doc
from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.errors import DisflError
from spacy_disfl.nn.features import PIECES, Featuriser
from spacy_disfl.nn.pretrained import load_pretrained
from spacy_disfl.pipeline.architectures import shim_of

LINES = {
    "{F Um,} [ I + I ] think so.": "I think so.",
    "Fly [ to Boston, + {E I mean,} to Denver. ]": "Fly to Denver.",
    "It was very very good.": "It was very very good.",
}
SIZES = {"pieces": 200, "width": 32, "heads": 2, "hidden_width": 64}
SMALL = {"@architectures": "spacy_disfl.Transformer.v1", "layers": 2, "shared_layers": 1} | SIZES


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    words = ", . um i think so fly to boston mean denver it was very good"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words.split()]
    folder = tmp_path_factory.mktemp("bert")
    transformers.BertTokenizer({p: i for i, p in enumerate(pieces)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.1,
    )
    fix_random_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(params=["small", "pretrained", "spacy-transformers"])
def model(request):
    if request.param == "small":
        return SMALL
    name = request.getfixturevalue("tiny_bert")
    if request.param == "pretrained":
        sizes = {"name": name, "layers": 2, "shared_layers": 1, "pieces": 30}
        return {"@architectures": "spacy_disfl.PretrainedTransformer.v1"} | sizes
    path = request.config.rootpath / "configs" / "transformer.cfg"
    config = load_config(path, {"paths.encoder": name}, interpolate=True)
    return config["components"]["disfluency"]["model"]


def untrained(model, **config):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("disfluency", config={"model": model} | config)
    golds = [to_doc(nlp, [parse_markup(line)], **config) for line in LINES]
    return nlp, [Example(nlp.make_doc(gold.text), gold) for gold in golds]


def test_it_overfits_saves_and_reloads(model, tmp_path):
    nlp, examples = untrained(model, spans_key="speech")
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.005)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["repair_f"] == pytest.approx(1)
    nlp.initialize()  # without gold, this must not reset the weights
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        docs = pipeline.pipe(["", *(example.text for example in examples)])
        assert [doc._.fluent_text for doc in docs] == ["", *LINES.values()]


def test_our_layers_compute_what_bert_does(tiny_bert):
    from transformers import BertModel

    tokenizer, network = load_pretrained(tiny_bert, 2, shared_layers=2, outputs=1)
    words = Featuriser(tokenizer)([("it was good", [(0, 2), (3, 6), (7, 11)])])
    row = torch.from_numpy(np.pad(words, ((1, 0), (0, 0))))[None]
    ours = network.encode(row, torch.arange(4)[None], torch.ones(1, 4), False, 0.0)
    ids = torch.tensor([[2, *words[:, PIECES][:, 0]]])
    torch.testing.assert_close(ours, BertModel.from_pretrained(tiny_bert)(ids).last_hidden_state)


def test_docs_without_gold_teach_nothing():
    nlp, examples = untrained(SMALL)
    nlp.initialize(lambda: examples)
    losses = nlp.update([Example(nlp.make_doc("a a b"), nlp.make_doc("a a b"))], sgd=False)
    assert losses == {"disfluency": 0}
    assert not shim_of(nlp.get_pipe("disfluency").model).network.head.weight.grad.any()


def test_an_untrained_model_says_so():
    with pytest.raises(DisflError, match="untrained"):
        untrained(SMALL)[0]("Hello.")


def test_unknown_gold_labels_are_named():
    nlp, examples = untrained(SMALL)
    nlp.initialize(lambda: examples)
    gold = examples[0].reference
    gold.spans["disfluency"] = [gold.char_span(0, 2, "HESITATION")]
    with pytest.raises(DisflError, match="HESITATION"):
        nlp.update(examples)
