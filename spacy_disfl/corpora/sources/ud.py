"""Universal Dependencies treebanks (CoNLL-U), where a reparandum is a relation."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_disfl.corpora.sources import Files, Side, Skipped, by_speaker, lines
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import DISCOURSE, EDIT, FILLED_PAUSE, FILLER, FLUENT, REPARANDUM, Word, core

# The relation `discourse` also holds answers, greetings and list numbers, which are content.
_MARKERS = ("like", "well", "oh")
# Clauses that carry nothing, when they hang by `parataxis` or `discourse` and have no object.
_ASIDES = {("you", "know"): DISCOURSE, ("i", "mean"): EDIT}
# How other languages spell a filled pause: a mid vowel, drawn out or closed by h or m (euh, heu,
# äh, öhm, eee). Only an interjection counts, since `eu` is also a word.
_FOREIGN_PAUSE = re.compile(r"h?(?:e+u+|[äöøəэ]+|ee+)h*[mм]*|[嗯呃]+|えー+(?:っ?と)?")
Token = dict[str, Any]


def _is_filler(token: Token) -> bool:
    form = token["form"].lower()
    spelt = FILLED_PAUSE.fullmatch(form) or _FOREIGN_PAUSE.fullmatch(form)
    return token["deprel"] == "discourse:filler" or (bool(spelt) and token["upos"] == "INTJ")


def _tags(tokens: list[Token]) -> dict[int, str]:
    children: dict[int, list[Token]] = {}
    for token in tokens:
        children.setdefault(token["head"], []).append(token)
    tags: dict[int, str] = {}
    stack = [(token, False) for token in children.get(0, ())]
    while stack:
        token, abandoned = stack.pop()
        form, relation = token["form"].lower(), token["deprel"].partition(":")[0]
        abandoned |= relation == "reparandum"
        below = children.pop(token["id"], [])
        phrase = (*(child["form"].lower() for child in below if child["upos"] != "PUNCT"), form)
        tag = REPARANDUM if abandoned else FLUENT
        if _is_filler(token):
            tag = FILLER
        elif relation == "discourse" and form in _MARKERS:
            tag = EDIT if abandoned else DISCOURSE
        elif relation in ("discourse", "parataxis") and phrase in _ASIDES:
            tag = EDIT if abandoned else _ASIDES[phrase]
            tags.update((child["id"], tag) for child in below)
        tags.setdefault(token["id"], tag)
        stack += [(child, abandoned) for child in below]
    return tags


def _unit(sentence: list[Token]) -> list[Word]:
    tags = _tags([token for token in sentence if isinstance(token["id"], int)])
    words: list[Word] = []
    covered = 0
    for token in sentence:
        # A range such as 3-4 is how its words were written; a decimal is a word left unsaid.
        first, kind, last = (id_, "-", id_) if isinstance(id_ := token["id"], int) else id_
        if kind != "-" or last <= covered:
            continue
        covered, text = last, token["form"]
        space = (token["misc"] or {}).get("SpaceAfter") != "No"
        word = Word(text, tags.get(first, FLUENT) if core(text)[1] else FLUENT, None, space)
        if words and not (before := words[-1]).space:
            spoken = {w.tag for w in (before, word) if core(w.text)[1]} or {FLUENT}
            if len(spoken) == 1:
                word = Word(words.pop().text + text, spoken.pop(), None, space)
        words.append(word)
    # Between a reparandum and its repair, too, a marker is an editing term.
    repairing = False
    for i, word in enumerate(words):
        if repairing and word.tag == DISCOURSE:
            words[i] = word._replace(tag=EDIT)
        elif word.tag in (FLUENT, REPARANDUM) and core(word.text)[1]:
            repairing = word.tag == REPARANDUM
    return [*words[:-1], *(word._replace(space=True) for word in words[-1:])]


def read_conllu(files: Files, skipped: Skipped) -> Iterator[Side]:
    """A side is one speaker's sentences in one document."""
    try:
        from conllu import parse
        from conllu.exceptions import ParseException
    except ImportError:
        raise DisflError("Reading CoNLL-U needs: pip install 'spacy-disfl[train]'") from None

    for name, text in files.items():
        turns, document = [], 0
        try:
            for sentence in parse("\n".join(lines(text))):
                about = sentence.metadata
                document += "newdoc" in about or "newdoc id" in about
                speaker = about.get("speaker") or about.get("speaker_id")
                turns.append((f"{document} {speaker}", _unit(list(sentence))))
        except ParseException, KeyError, TypeError:
            place = f"{name}, near sentence {len(turns) + 1}" if turns else name
            raise DisflError(f"{place}: not CoNLL-U, which has ten columns and tabs.") from None
        yield from by_speaker(turns, skipped)


def read_fluent(files: Files, skipped: Skipped) -> Iterator[Side]:
    """A side for each sentence that holds no disfluency."""
    for unit in (unit for side in read_conllu(files, skipped) for unit in side):
        if all(word.tag == FLUENT for word in unit):
            yield [unit]
        else:
            skipped["sentences with a disfluency"] += 1
