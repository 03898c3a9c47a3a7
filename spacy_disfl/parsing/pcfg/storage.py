"""A parser's files. They hold only counts, from which everything else is worked out again."""

import io
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from zipfile import BadZipFile

import numpy as np

from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.parsing.kbest import NONE
from spacy_disfl.parsing.pcfg.backbone import Backbone, Rule
from spacy_disfl.parsing.pcfg.grammar import Grammar
from spacy_disfl.parsing.pcfg.settings import Settings
from spacy_disfl.parsing.pcfg.sweeps import N_LEFT, N_PARENT, N_RIGHT

_HEADER = "pcfg.json"
_FORMAT = 1
_LEAST_RULE_COUNT = 1e-6  # Most counts are smaller, and as zeros they compress well.


def rounded(grammar: Grammar) -> Grammar:
    """As it is once saved and loaded."""
    rules = np.where(grammar.rule_counts < _LEAST_RULE_COUNT, 0, grammar.rule_counts)
    rules, entries = (a.astype(np.float32).astype(float) for a in (rules, grammar.entry_counts))
    return replace(grammar, rule_counts=rules, entry_counts=entries)


def write(grammars: Sequence[Grammar], settings: Settings) -> dict[str, bytes]:
    backbone = grammars[0].backbone
    header = {"format": _FORMAT, "settings": asdict(replace(settings, grammars=len(grammars)))}
    header |= {"symbols": backbone.symbols, "rules": backbone.rules, "entries": backbone.entries}
    files = {_HEADER: json.dumps(header).encode()}
    for index, grammar in enumerate(grammars):
        rules, entries = (a.astype(np.float32) for a in (grammar.rule_counts, grammar.entry_counts))
        buffer = io.BytesIO()
        np.savez_compressed(buffer, sizes=grammar.sizes, rules=rules, entries=entries)
        files[_name(index)] = buffer.getvalue()
    return files


def read(files: Mapping[str, bytes]) -> tuple[list[Grammar], Settings]:
    try:
        header = json.loads(files[_HEADER])
        if header["format"] != _FORMAT:
            raise ValueError(f"{_HEADER} has format {header['format']}, not {_FORMAT}")
        settings = Settings(**header["settings"])
        backbone = Backbone(
            [(kind, label) for kind, label in header["symbols"]],
            [Rule(a, b, c, tuple(chain)) for a, b, c, chain in header["rules"]],
            [(word, tag) for word, tag in header["entries"]],
        )
        return [_grammar(backbone, files, _name(i)) for i in range(settings.grammars)], settings
    except (LookupError, TypeError, ValueError, EOFError, BadZipFile, zlib.error) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else one_line(error)
        raise DisflError(
            f"These files are no PCFG parser, or are damaged ({cause}). Train it again."
        ) from error


def _name(index: int) -> str:
    return f"grammar-{index}.npz"


def _grammar(backbone: Backbone, files: Mapping[str, bytes], name: str) -> Grammar:
    with np.load(io.BytesIO(files[name]), allow_pickle=False) as saved:
        grammar = Grammar(backbone, saved["sizes"], saved["rules"], saved["entries"])
    # The compiled loops trust these shapes.
    n_counts = grammar.blocks[:, [N_PARENT, N_LEFT, N_RIGHT]].prod(axis=1).sum()
    if (
        grammar.sizes.shape != (len(backbone.symbols),)
        or grammar.sizes.min() < 1
        or backbone.rule_symbols.min() < NONE
        or grammar.rule_counts.shape != (n_counts,)
        or grammar.entry_counts.shape != (len(backbone.entries), grammar.sizes.max())
    ):
        raise ValueError(f"{name} does not fit {_HEADER}")
    return grammar
