"""What the network is told about each word: its pieces, its shape and the punctuation around it.

A word takes one position, whatever its number of pieces, and punctuation takes none. That is
about a third fewer positions than BERT's layout, and distances count words in every view.
"""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from struct import Struct

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from spacy_disfl.scheme import FILLED_PAUSE

MAX_PIECES = 6
# The columns of a word's row. Piece 0 is padding.
PIECES = slice(0, MAX_PIECES)
IDENTITY, PREFIX, PREFIX_MASK, FLAGS = range(MAX_PIECES, MAX_PIECES + 4)
N_COLUMNS = MAX_PIECES + 4

_QUOTE = "[\"'“”‘’«»]"
_GAP_KINDS = [
    re.compile(pattern)
    for pattern in (
        r"[,，、]",
        r"(?<!\.)\.(?!\.)|。",
        r"[?？]",
        r"[!！]",
        r"[:;：；]",
        r"[-–—―]",
        r"\.\.|…",
        rf"^\S*{_QUOTE}",
        rf"\s{_QUOTE}",
        r"[(\[{（]",
        r"[)\]}）]",
        r"[&/\\|+=<>%$€£#@*~^]",
        r"^\S*$",
    )
]
_EDGE = 1 << len(_GAP_KINDS)
_GAP_BITS = len(_GAP_KINDS) + 1
_SHAPE_BITS = 9
N_FLAGS = _SHAPE_BITS + 2 * _GAP_BITS
_CACHE_SIZE = 50_000
_ROW = Struct(f"{N_COLUMNS}q")


@lru_cache(maxsize=1024)
def _gap_flags(gap: str) -> int:
    return sum(1 << bit for bit, kind in enumerate(_GAP_KINDS) if kind.search(gap))


def _spelling(word: str) -> str:
    spelt = word[:48].lower().replace("’", "'").rstrip("-")
    if spelt != "err" and FILLED_PAUSE.fullmatch(spelt):
        return re.sub(r"(.)\1+", r"\1", spelt)
    return spelt


def learn_pieces(words: Iterable[str], size: int, merges: int | None = None) -> Tokenizer:
    """Learn a byte-pair vocabulary of at most `size` pieces, by at most so many `merges`."""
    bpe = partial(models.BPE, unk_token="[UNK]", end_of_word_suffix="</w>")
    tokenizer = Tokenizer(bpe())
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=["[PAD]", "[UNK]"],
        end_of_word_suffix="</w>",
        show_progress=False,
    )
    repeated = (f"{_spelling(word)} " * count for word, count in Counter(words).items())
    tokenizer.train_from_iterator(repeated, trainer)
    # The trainer counts only pieces. It numbers them in the order that merges make them.
    learnt = [(a, b) for a, b in json.loads(tokenizer.to_str())["model"]["merges"]]
    if merges and len(learnt) > merges:
        ids, kept = tokenizer.get_vocab(), learnt[:merges]
        last = max(ids[a + b] for a, b in kept)
        tokenizer.model = bpe({piece: i for piece, i in ids.items() if i <= last}, kept)
    return tokenizer


class Featuriser:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._row = lru_cache(maxsize=_CACHE_SIZE)(self._describe)

    def __call__(
        self, passages: Iterable[tuple[str, Sequence[tuple[int, int]]]]
    ) -> NDArray[np.int64]:
        """(words, N_COLUMNS) for passages, each a text and the ranges of its words in it."""
        packed = bytearray()
        before: list[int] = []
        after: list[int] = []
        for text, words in passages:
            packed += b"".join([self._row(text[start:end]) for start, end in words])
            inner = [_gap_flags(text[a[1] : b[0]][:16]) for a, b in pairwise(words)]
            # The spaces at either edge make a text read the same with and without them.
            opening, closing = text[: words[0][0]][:16], text[words[-1][1] :][:16]
            before += [_gap_flags(" " + opening.strip()) | _EDGE, *inner]
            after += [*inner, _gap_flags(closing.strip() + " ") | _EDGE]
        rows = np.frombuffer(packed, dtype=np.int64).reshape(-1, N_COLUMNS)
        rows[:, FLAGS] |= (np.array(before) | np.array(after) << _GAP_BITS) << _SHAPE_BITS
        return rows

    def _describe(self, word: str) -> bytes:
        # A lone surrogate cannot be a letter, so every word encodes.
        spelt = _spelling(word)
        pieces = self.tokenizer.encode(spelt, add_special_tokens=False).ids
        shape = (
            word[0].isupper(),
            len(word) > 1 and word.isupper(),
            not word[1:].islower() and not word.isupper() and word[1:] != word[1:].lower(),
            any(char.isdigit() for char in word),
            word.endswith("-"),
            FILLED_PAUSE.fullmatch(spelt) is not None,
            len(spelt) == 1,
            len(pieces) > 1,
            len(pieces) > 3,
        )
        if len(pieces) > MAX_PIECES:
            pieces = [*pieces[: MAX_PIECES - 1], pieces[-1]]
        encoded = spelt.encode()
        prefix = encoded[:7]
        return _ROW.pack(
            *pieces,
            *[0] * (MAX_PIECES - len(pieces)),
            zlib.crc32(encoded) + 1,
            int.from_bytes(prefix, "little"),
            (1 << 8 * len(prefix)) - 1,
            sum(flag << bit for bit, flag in enumerate(shape)),
        )
