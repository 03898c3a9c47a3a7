"""The bundled model's speed on one core, and how stable its output is.

python benchmarks/behaviour.py    # after `spacy project run convert`
"""

import time

import spacy
import torch
from spacy.language import Language

from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.pipeline.measures import gold_view, words_lost


def words_a_second(nlp: Language, texts: list[str]) -> float:
    start = time.process_time()
    for doc in nlp.pipe(texts):
        _ = doc._.fluent_text
    return sum(len(text.split()) for text in texts) / (time.process_time() - start)


def main() -> None:
    torch.set_num_threads(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("disfluency")
    nlp("Um, the first call reads the weights.")
    gold = read_docs("corpus/swda-test.spacy")
    units, stream, written = (
        [doc.text for doc in gold_view(nlp, gold, view)] for view in ("units", "stream", "written")
    )
    words = " ".join(stream).split() * 3
    for name, texts in {
        "short utterances": units,
        "transcripts": written,
        "one text of 15,000 words": [" ".join(words[:15_000])],
        "one text of 150,000 words": [" ".join(words[:150_000])],
    }.items():
        print(f"Words a second, {name}: {words_a_second(nlp, texts):,.0f}")

    cleaned = (doc._.fluent_text for doc in nlp.pipe(written))
    print(f"Words per 10,000 that a second cleaning removes: {words_lost(nlp.pipe(cleaned)):.1f}")
    together, alone = nlp.pipe(units[:1000]), map(nlp, units[:1000])
    differ = sum(a._.fluent_text != b._.fluent_text for a, b in zip(together, alone, strict=True))
    print(f"Utterances of 1,000 that differ between a batch and a call of their own: {differ}")


if __name__ == "__main__":
    main()
