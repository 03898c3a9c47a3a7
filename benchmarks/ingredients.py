"""What each ingredient of the recipe adds: short runs of equal length, scored on dev.

python benchmarks/ingredients.py    # or: spacy project run ingredients
"""

from pathlib import Path
from typing import Any

import spacy
from spacy.util import load_config

from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.pipeline.measures import gold_view, pair_scores, tag_scores, words_lost
from spacy_disfl.workflow.resume import train

STEPS = 400
LABELLED = ("swda", "ami", "questions", "gum", "examples")
PAPER_NOISE = {"@misc": "spacy_disfl.RepeatOrInsert.v1", "fluent": ["corpus/news-train.spacy"]}
ROWS: dict[str, dict[str, Any]] = {
    "switchboard-as-written": {"only": ["swda"], "views": {"written": 1}},
    "views": {"only": ["swda"]},
    "all-labels": {"only": LABELLED, "noise": None},
    "paper-noise": {"noise": PAPER_NOISE},
    "spoken-noise": {},
    "share-4-layers": {"model": {"shared_layers": 4}},
    "no-word-matches": {"model": {"word_matches": False}},
}


def write_config(path: Path, row: dict[str, Any]) -> None:
    config = load_config("configs/accurate.cfg")
    corpus, component = config["corpora"]["train"], config["components"]["disfluency"]
    corpus["noise"] = row.get("noise", corpus["noise"])
    for name, source in corpus["sources"].items():
        source["views"] = row.get("views", source["views"])
        source["weight"] *= name in row.get("only", [name])
    component["model"] |= {"pieces": 22_000} | row.get("model", {})
    config["training"]["batcher"]["size"], config["training"]["dropout"] = 1800, 0.08
    config["run"]["steps"] = config["training"]["eval_frequency"] = STEPS
    config["training"]["optimizer"]["learn_rate"] |= {"rate": 4e-4, "warmup": 40, "final": 0.0}
    config["corpora"]["dev"]["limit"] = 2
    path.parent.mkdir(parents=True, exist_ok=True)
    config.to_disk(path)


def score(model: Path) -> list[float]:
    nlp = spacy.load(model)
    swda, ami, questions, fluent = (
        read_docs(f"corpus/{name}-dev.spacy") for name in ("swda", "ami", "disfl-qa", "fluent")
    )
    f1 = [
        tag_scores(nlp, gold_view(nlp, docs, view))["reparandum_f"]
        for docs, view in ((swda, "units"), (ami, "written"))
    ]
    pairs = pair_scores(nlp.pipe(d.text for d in questions), (d._.fluent_text for d in questions))
    lost = words_lost(nlp.pipe(doc.text for doc in fluent))
    return [*(100 * share for share in (*f1, pairs["exact"] or 0)), lost]


def main() -> None:
    table = [
        "| Run | swda units | ami written | Disfl-QA exact | lost per 10,000 |",
        "|---" * 5 + "|",
    ]
    for name, row in ROWS.items():
        folder = Path("training/ingredients") / name
        if not (result := folder / "row.md").exists():
            write_config(folder / "config.cfg", row)
            train(folder / "config.cfg", folder, {})
            figures = " | ".join(f"{figure:.1f}" for figure in score(folder / "model-last"))
            result.write_text(f"| {name} | {figures} |")
        table.append(result.read_text())
    print("\n".join(table))


if __name__ == "__main__":
    main()
