"""The paper's tables with our figures beside its own, and a plot of them."""

from collections.abc import Mapping
from pathlib import Path

from spacy_disfl.files import atomic_path, make_room
from spacy_disfl.workflow.paper.variants import Scores
from spacy_disfl.workflow.tables import markdown

Results = Mapping[str, Scores]

# F1 in the paper's table 5, by the number of shared layers, and in its table 6.
PUBLISHED = {"swda-test": (88.5, 81.4, 91.1, 89.2), "news-test": (63.7, 95.4, 94.5, 96.1)}
PUBLISHED_ALONE = 89.2
_ABLATIONS = {
    "share-2": "The paper's system",
    "second-seed": "the same, with a second seed",
    "no-discriminator": "without the discriminator",
    "weak-adversary": "with a tenth of the adversarial losses",
    "no-word-loss": "without the word loss",
    "no-word-loss-or-discriminator": "without the word loss or the discriminator",
    "no-decoder": "without the decoder",
    "no-decoder-or-discriminator": "without the decoder or the discriminator",
    "few-labels": "on 5% of the labels",
    "few-labels-only": "on 5% of the labels, without unlabelled text",
    "word-matches": "with our word matches",
    "word-matches-no-discriminator": "with word matches, without the discriminator",
    "word-matches-encoder": "with word matches, without discriminator or decoder",
}


def tables(results: Results) -> str:
    def f1(name: str, *corpora: str) -> list[float]:
        return [results[name][corpus]["f"] for corpus in corpora]

    def speech(name: str) -> list[float]:
        return [*results[name]["swda-test"].values(), *f1(name, "swda-sample")]

    columns = ["P", "R", "F1", "Sample", "Paper"]
    sharing = [
        [k, *speech(f"share-{k}"), spoken, *f1(f"share-{k}", "news-test"), news]
        for k, (spoken, news) in enumerate(zip(*PUBLISHED.values(), strict=True))
    ]
    methods = [
        ["Multi-task Transformer", *speech("labels-only"), PUBLISHED_ALONE],
        ["Weight sharing", *speech("share-2"), PUBLISHED["swda-test"][2]],
    ]
    corpora = "swda-dev", "swda-test", "swda-sample", "news-test"
    ablations = [[title, *f1(name, *corpora)] for name, title in _ABLATIONS.items()]
    sections = {
        "Table 5": markdown(["Shared layers", *columns, "News", "Paper"], sharing),
        "Table 6": markdown(["Method", *columns], methods),
        "What the paper leaves out": markdown(["F1", "Dev", "Test", "Sample", "News"], ablations),
    }
    return "\n".join(f"### {title}\n\n{table}" for title, table in sections.items())


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    panels = {"swda-test": "Switchboard", "news-test": "Corrupted news"}
    for axes, (corpus, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        ours = [results[f"share-{k}"][corpus]["f"] for k in range(4)]
        axes.plot(ours, "o-", color="C0", label="ours")
        axes.plot(2, results["second-seed"][corpus]["f"], "x", color="C0", label="second seed")
        axes.plot(PUBLISHED[corpus], "s--", color="grey", label="the paper")
        axes.set(title=title, xlabel="Shared encoder layers", ylabel="F1", xticks=range(4))
    alone = results["labels-only"]["swda-test"]["f"]
    figure.axes[0].axhline(alone, color="C0", ls=":", label="labels only")
    figure.axes[0].legend(frameon=False)
    with atomic_path(make_room(path)) as temporary:
        figure.savefig(temporary, dpi=110)
