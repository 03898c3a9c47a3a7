import json
from itertools import chain

import pytest
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models

from spacy_disfl.errors import DisflError
from spacy_disfl.nn.pretrained import _BERT_NAMES, load_pretrained, save_start
from spacy_disfl.nn.vocabularies import for_single_words, prune
from spacy_disfl.nn.windows import ROW

SPECIAL = ["<s>", "<pad>", "<unk>"]
PIECES = [*SPECIAL, "▁", "▁le", "▁我們", "мы", "們我", "我們", "我", "們", "l", "e"]


def unigram():
    return for_single_words(Tokenizer(models.Unigram([(p, -1.0) for p in PIECES], 2, False)))


@pytest.mark.parametrize(("word", "pieces"), [("le", ["▁le"]), ("我們", ["我們"])])
def test_only_spaced_scripts_get_a_word_start(word, pieces):
    assert unigram().encode(word).tokens == pieces


def test_pruning_keeps_letters_then_the_most_used_pieces():
    tokenizer = unigram()
    kept = prune(tokenizer, 9, ["我們", "Le", "我們"])
    assert [PIECES[i] for i in kept] == [*SPECIAL, "▁", "我們", "我", "們", "l", "e"]
    assert tokenizer.encode("le").tokens == ["▁", "l", "e"]
    assert tokenizer.encode("我們ы").ids == [4, 2]


@pytest.fixture
def bert(tmp_path):
    """One layer of width 4, in the files of a multilingual BERT."""
    shapes = {
        "embeddings.word_embeddings": (len(PIECES), 4),
        "embeddings.position_embeddings": (ROW, 4),
        "embeddings.token_type_embeddings": (2, 4),
        "embeddings.LayerNorm": (4,),
    }
    for name in chain.from_iterable(_BERT_NAMES.values()):
        shapes[f"encoder.layer.0.{name}"] = (4,) if name.endswith("Norm") else (4, 4)
    weights = {f"{name}.weight": torch.rand(shape) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": torch.rand(4) for name in shapes}
    save_file(weights, tmp_path / "model.safetensors")
    config = {"model_type": "bert", "vocab_size": len(PIECES), "num_hidden_layers": 1}
    config |= {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 2}
    (tmp_path / "config.json").write_text(json.dumps(config))
    unigram().save(str(tmp_path / "tokenizer.json"))
    return str(tmp_path)


def test_a_saved_start_is_the_encoder_with_fewer_pieces(bert, tmp_path):
    save_start(bert, tmp_path / "start", ["我們"], layers=1, pieces=7)
    tokenizer, cut = load_pretrained(str(tmp_path / "start"), 3, shared_layers=2, outputs=5)
    _, whole = load_pretrained(bert, 3, shared_layers=2, outputs=5)
    assert set(tokenizer.get_vocab()) == {*SPECIAL, "▁", "我", "們", "我們"}
    torch.testing.assert_close(
        cut.embedding.pieces[tokenizer.token_to_id("我們")],
        whole.embedding.pieces[PIECES.index("我們")],
    )
    for stack in ("layers", "unlabelled_layers"):
        torch.testing.assert_close(*(getattr(n, stack).state_dict() for n in (cut, whole)))


def test_a_folder_with_no_encoder_is_refused(tmp_path):
    with pytest.raises(DisflError, match=r"has no config\.json"):
        load_pretrained(str(tmp_path), 1, shared_layers=1, outputs=1)
