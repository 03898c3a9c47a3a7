"""The taggers that `speed.py` compares us with, set up to be as fast as they can be.

`save` writes them to a folder, so that their load time is that of a trained model. The BERTs
have random weights, which cost the same as trained ones. Imports are inside the functions,
because each counts towards the load time and memory of its own peer.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Cleaner = Callable[[list[str]], list[str]]

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # Its vocabulary is also BERT's.
BERTS = {
    "base": {},
    "small": {"hidden_size": 128, "num_attention_heads": 2, "intermediate_size": 512},
}
WINDOW = 128  # pieces. The BERTs' windows do not overlap, which favours them.
PIECES_PER_BATCH = 1024
MAX_PADDING = 0.15
GRAPH = "graph.onnx"


def save(folder: Path, sample: list[str]) -> None:
    """`sample` is typical text, from which our runtime takes its 8-bit ranges."""
    import spacy
    import torch
    from transformers import AutoTokenizer, BertConfig, BertForTokenClassification

    from spacy_disfl.nn.export import export

    tokenizer = AutoTokenizer.from_pretrained(SMALL_ENCODER)
    for size, settings in BERTS.items():
        BertForTokenClassification(BertConfig(**settings)).save_pretrained(folder / size)
        tokenizer.save_pretrained(folder / size)
    inputs = tokenizer(sample, padding=True, truncation=True, max_length=WINDOW)
    typical = torch.tensor(inputs["input_ids"]), torch.tensor(inputs["attention_mask"])
    (folder / "small" / GRAPH).write_bytes(export(_network(folder / "small"), [typical]))

    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": SMALL_ENCODER}})
    nlp.initialize()
    nlp.to_disk(folder / "spacy")


def spacy_transformers(folder: Path) -> Cleaner:
    """The encoder with its default windows, and not even a head to pay for."""
    import spacy

    nlp = spacy.load(folder / "spacy")
    return lambda texts: [doc.text for doc in nlp.pipe(sorted(texts, key=len), batch_size=32)]


def bert(folder: Path, size: str, *, tuned: bool = False) -> Cleaner:
    """A token classifier in transformers, in float32, or `tuned` on our runtime."""
    import torch
    from transformers import AutoTokenizer

    tokenizer, network = AutoTokenizer.from_pretrained(folder / size), _network(folder / size)

    @torch.inference_mode()
    def on_torch(*inputs: np.ndarray) -> np.ndarray:
        return network(*map(torch.from_numpy, inputs)).numpy()

    run: Callable[..., np.ndarray] = on_torch
    if tuned:
        from spacy_disfl.nn.runtime import Runtime

        run = Runtime((folder / size / GRAPH).read_bytes(), network)

    def clean(texts: list[str]) -> list[str]:
        words = [text.split() for text in texts]
        windows = tokenizer(
            words,
            is_split_into_words=True,
            truncation=True,
            max_length=WINDOW,
            return_overflowing_tokens=True,
        )
        pieces, owners = windows["input_ids"], windows["overflow_to_sample_mapping"]
        for batch in _sorted_batches([len(ids) for ids in pieces]):
            width = len(pieces[batch[0]])
            ids = np.array([pieces[i] + [0] * (width - len(pieces[i])) for i in batch])
            tags = run(ids, (ids > 0).astype(np.int64)).argmax(-1).tolist()
            for i, its_tags in zip(batch, tags, strict=True):
                for word, tag in zip(windows.word_ids(i), its_tags, strict=False):
                    if tag and word is not None:
                        words[owners[i]][word] = ""
        return [" ".join(filter(None, kept)) for kept in words]

    return clean


def _network(path: Path) -> Any:
    """A saved BERT as a module from pieces and their mask to logits."""
    import torch
    from transformers import BertForTokenClassification

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = BertForTokenClassification.from_pretrained(path)

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=ids, attention_mask=mask).logits

    return Logits().eval()


def _sorted_batches(lengths: list[int]) -> Iterator[list[int]]:
    """The indices of windows that run together, longest first."""
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch:
            width = lengths[batch[0]]
            is_full = width * (len(batch) + 1) > PIECES_PER_BATCH
            if is_full or lengths[i] < (1 - MAX_PADDING) * width:
                yield batch
                batch = []
        batch.append(i)
    yield batch
