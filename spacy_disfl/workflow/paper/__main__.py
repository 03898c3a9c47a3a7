"""`python -m spacy_disfl.workflow.paper`."""

from pathlib import Path
from typing import Annotated

import typer
from joblib import Parallel, delayed
from spacy.cli._util import parse_config_overrides

from spacy_disfl.errors import DisflError, exit_on_error
from spacy_disfl.workflow.paper import data, report, variants
from spacy_disfl.workflow.tables import write_text

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def convert(source: Path = Path("corpus")) -> None:
    """Make the paper's corpora from the converted Switchboard and news."""
    data.convert(source, Path("corpus/paper"))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    budget: Annotated[str, typer.Option(help=" or ".join(variants.BUDGETS))] = "small",
    jobs: Annotated[int, typer.Option(min=1, help="Variants to train at once.")] = 2,
    gpu_id: int = -1,
) -> None:
    """Train and score each variant, or resume that. Other options override the config for all."""
    if budget not in variants.BUDGETS:
        raise DisflError(f"No budget {budget!r}. Choose from: {', '.join(variants.BUDGETS)}.")
    common = variants.BUDGETS[budget] | parse_config_overrides(context.args)
    name = f"paper-{budget}"
    print(f"Training {len(variants.VARIANTS)} variants. Their logs are in training/{name}/.")
    scores = Parallel(jobs)(
        delayed(variants.run)(
            Path("configs/paper.cfg"), Path("training", name, variant), common | its, gpu_id
        )
        for variant, its in variants.VARIANTS.items()
    )
    results = dict(zip(variants.VARIANTS, scores, strict=True))
    write_text(Path("metrics", f"{name}.md"), tables := report.tables(results))
    report.plot(results, Path("metrics", f"{name}.png"))
    print(tables)


if __name__ == "__main__":
    with exit_on_error():
        app()
