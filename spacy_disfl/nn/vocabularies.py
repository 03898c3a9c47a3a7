"""Cuts a pretrained encoder's vocabulary down, since its vectors are most of a small model."""

import json
from collections import Counter
from collections.abc import Iterable

from tokenizers import Regex, Tokenizer, models, normalizers

_WORD_START = "▁"
_SPECIAL = frozenset({"[PAD]", "[UNK]", "[CLS]", "<s>", "<pad>", "<unk>"})


def for_single_words(original: Tokenizer) -> Tokenizer:
    """The same pieces, with no padding or marks, for a word at a time."""
    tokenizer = Tokenizer(original.model)
    if isinstance(original.model, models.Unigram):
        # The encoder learnt Chinese from running text, where no space comes before a word.
        unspaced = normalizers.Replace(Regex(_WORD_START + r"(?=\p{Han})"), "")
        tokenizer.normalizer = normalizers.Sequence(
            [normalizers.NFKC(), normalizers.Prepend(_WORD_START), unspaced]
        )
    else:
        tokenizer.normalizer, tokenizer.pre_tokenizer = original.normalizer, original.pre_tokenizer
    return tokenizer


def prune(tokenizer: Tokenizer, size: int, words: Iterable[str] | None = None) -> list[int]:
    """Shrink a vocabulary in place, and return the ids that it keeps.

    It keeps the pieces that `words` use most, or without them those of English. Single letters
    come first, so that a word that loses its pieces can still be spelt.
    """
    ids = tokenizer.get_vocab()
    pieces = sorted(ids, key=ids.__getitem__)  # from common to rare
    if words is None:
        latin = [p for p in pieces if p.isascii() and p[:2] != "[u"]
        ranked = sorted(latin, key=lambda p: p[0] != "[" and len(_letters(p)) > 1)
    else:
        ranked = _by_use(tokenizer, pieces, Counter(word.lower() for word in words))
    kept = sorted(ids[piece] for piece in ranked[:size])
    if isinstance(tokenizer.model, models.Unigram):
        model = json.loads(tokenizer.to_str())["model"]
        scored = [tuple(model["vocab"][i]) for i in kept]
        tokenizer.model = models.Unigram(scored, kept.index(model["unk_id"]), False)
    else:
        renumbered = {pieces[old]: new for new, old in enumerate(kept)}
        tokenizer.model = models.WordPiece(renumbered, unk_token="[UNK]")
    return kept


def _letters(piece: str) -> str:
    return piece.removeprefix("##").removeprefix(_WORD_START)


def _by_use(tokenizer: Tokenizer, pieces: list[str], counts: Counter[str]) -> list[str]:
    """The pieces that are spelt with the words' letters, the most needed first."""
    uses: Counter[str] = Counter()
    alphabet: set[str] = set()
    for word, count in counts.items():
        for number in tokenizer.encode(word, add_special_tokens=False).ids:
            uses[pieces[number]] += count
        alphabet.update(word)
    fitting = [p for p in pieces if p in _SPECIAL or p in uses or alphabet.issuperset(_letters(p))]
    return sorted(fitting, key=lambda p: (p not in _SPECIAL, len(_letters(p)) > 1, -uses[p]))
