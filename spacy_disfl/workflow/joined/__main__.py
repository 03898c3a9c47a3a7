"""`python -m spacy_disfl.workflow.joined`."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, takewhile
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.errors import DisflError, exit_on_error
from spacy_disfl.files import make_room
from spacy_disfl.loading import BUNDLED, load_pipeline
from spacy_disfl.lookup import find_tagger
from spacy_disfl.pipeline.copies import cleaned
from spacy_disfl.pipeline.nbest import Tagging
from spacy_disfl.pipeline.ngrams import LanguageModel
from spacy_disfl.reranking.learners import LEARNERS
from spacy_disfl.reranking.store import fingerprint
from spacy_disfl.reranking.views import Recipe, Settings
from spacy_disfl.workflow.joined import finished, scores, seeded, taggers
from spacy_disfl.workflow.joined.finished import Graded
from spacy_disfl.workflow.tables import write_text

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Config = Annotated[Path, typer.Option(help="The training config, but for its model and corpora.")]
_BLOCK = 20  # docs that are held out together, which keeps a conversation's sides in one part


@app.command()
def cotrain(
    train: str,
    dev: str,
    folder: Path,
    table: Path,
    config: Config = Path("configs/small.cfg"),
    seed_words: Annotated[int, typer.Option(min=1, help="Words that keep their labels.")] = 25_000,
    steps: Annotated[int, typer.Option(min=2, help="For a new tagger; a round has half.")] = 240,
    rounds: int = 2,
    cache: Annotated[int, typer.Option(help="Unlabelled sentences a round.")] = 10_000,
    folds: int = 3,
) -> None:
    """Measure reranking, self-training and co-training from a small seed of TRAIN. Resumes."""
    settings = Settings(rounds, cache, (Recipe(0.7, 0.7),), folds=folds, chunk=2000)
    docs = read_docs(train)
    sides = [taggers.read_units([doc]) for doc in Random(0).sample(docs, len(docs))]
    sizes = accumulate((sum(len(unit.words) for unit in side) for side in sides), initial=0)
    cut = len(list(takewhile(lambda size: size < seed_words, sizes)))
    seed = [unit for side in sides[:cut] for unit in side]
    unlabelled = [unit.words for side in sides[cut:] for unit in side]
    trainer = partial(taggers.train, config=config, steps=(steps, steps // 2))
    contenders: list[seeded.Contender] = [
        ("Pretrained", "maxent", partial(trainer, model=taggers.PRETRAINED)),
        ("From random weights", "rankboost", partial(trainer, model=taggers.RANDOM)),
    ]
    _report(table, seeded.compare(folder, contenders, seed, unlabelled, _gold(dev), settings))


@app.command()
def bundled(
    train: str,
    dev: str,
    folder: Path,
    table: Path,
    test: Annotated[str | None, typer.Option(help="A second corpus to score.")] = None,
    config: Config = Path("configs/small.cfg"),
    steps: Annotated[int, typer.Option(min=1, help="For the stand-in.")] = 3000,
) -> None:
    """Measure reranking for the bundled models. Resumes.

    They have seen all of TRAIN, so the rerankers learn from the errors of a stand-in, on a
    quarter of it that the stand-in and the language model have not seen.
    """
    docs, gold = read_docs(train), {path: _gold(path) for path in filter(None, (dev, test))}
    seen = taggers.read_units(doc for i, doc in enumerate(docs) if i // _BLOCK % 4)
    unseen = taggers.read_units(doc for i, doc in enumerate(docs) if not i // _BLOCK % 4)
    if not seen:
        raise DisflError(
            f"{train} has {len(docs)} docs. Give more than {_BLOCK}, to hold some out."
        )
    trainer = partial(taggers.train, config=config, model=taggers.PRETRAINED, steps=(steps, 0))
    run = folder / f"stand-in-{fingerprint(trainer, seen)}"
    lessons = Graded(trainer(seen, folder=run).nlp, unseen)
    language_model = LanguageModel.learn(map(cleaned, seen))
    tables = []
    for name in BUNDLED:
        nlp = load_pipeline(name, {})
        lists = {path: Graded(nlp, analyses) for path, analyses in gold.items()}
        rerankers = [finished.fit(m, language_model, lessons, lists[dev]) for m in sorted(LEARNERS)]
        for path, analyses in gold.items():
            rows = finished.compare(nlp, rerankers, analyses)
            rows.append(scores.Row("Oracle of its lists", lists[path].best()))
            tables.append(
                scores.table(f"{name}, {Path(path).stem}", "Words a second", analyses, rows)
            )
        for reranker in rerankers:
            find_tagger(nlp).reranker = reranker
            nlp.to_disk(folder / f"{name}-{reranker.method}")
    _report(table, "\n".join(tables))


@app.command()
def rerank(
    model: str,
    output: Path,
    unseen: Annotated[str, typer.Option(help="Labelled speech that MODEL has not seen.")],
    text: Annotated[str, typer.Option(help="Other labelled speech, for the language model.")],
    dev: Annotated[str, typer.Option(help="Labelled speech to choose the settings on.")],
    method: Annotated[str, typer.Option(help="maxent or rankboost.")] = "maxent",
) -> None:
    """Save a copy of MODEL that reranks its analyses."""
    if len({Path(path).resolve() for path in (unseen, text, dev)}) < 3:
        raise DisflError("--unseen, --text and --dev share a file. Give three different corpora.")
    if output.resolve() == Path(model).resolve():
        raise DisflError(f"{output} is the model itself. Name another folder.")
    lessons, gold, sentences = map(_gold, (unseen, dev, text))
    nlp = load_pipeline(model, {})
    language_model = LanguageModel.learn(map(cleaned, sentences))
    reranker = finished.fit(method, language_model, Graded(nlp, lessons), Graded(nlp, gold))
    print(
        scores.table(dev, "Words a second", gold, finished.compare(nlp, [reranker], gold)), end=""
    )
    find_tagger(nlp).reranker = reranker
    nlp.to_disk(make_room(output))


def _gold(path: str) -> Sequence[Tagging]:
    analyses = taggers.read_units(read_docs(path))
    if not any(map(scores.parts, analyses)):
        raise DisflError(f"{path} has no reparandum marked. Give labelled speech.")
    return analyses


def _report(path: Path, text: str) -> None:
    write_text(path, text)
    print(text, end="")


if __name__ == "__main__":
    logging.getLogger("spacy_disfl").addHandler(logging.StreamHandler())
    logging.getLogger("spacy_disfl").setLevel(logging.INFO)
    with exit_on_error():
        app()
