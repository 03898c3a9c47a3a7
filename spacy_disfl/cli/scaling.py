"""`--jobs` and `--scheduler`"""

from dataclasses import dataclass
from typing import Annotated

import typer

from spacy_disfl.cli.console import complain
from spacy_disfl.cli.options import Settings, option
from spacy_disfl.errors import DisflError
from spacy_disfl.scale.workers import Job, Workers

_JOBS_HELP = "Share the files, or --lines, among this many processes."
_SCHEDULER_HELP = "Share them among the workers of a Dask cluster that you trust."


@dataclass
class Scaling:
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, metavar="N", help=_JOBS_HELP)] = 1
    scheduler: Annotated[str | None, option("ADDRESS", _SCHEDULER_HELP)] = None

    def start(self, job: Job, settings: Settings) -> Workers:
        if self.scheduler is not None:
            from spacy_disfl.scale.cluster import Cluster

            if self.jobs > 1:
                raise DisflError("A cluster has its own workers. Leave out --jobs or --scheduler.")
            if not self.scheduler.strip():
                raise DisflError("--scheduler is empty. Give what `dask scheduler` prints.")
            settings.loader.digest  # noqa: B018  (a missing model is not the cluster's fault)
            cluster = Cluster(job, self.scheduler)
            if not cluster.size:
                complain(f"The scheduler at {self.scheduler} has no workers yet. Waiting for one.")
            return cluster
        if self.jobs > 1:
            from spacy_disfl.scale.pool import Pool

            return Pool(job, self.jobs, lambda: settings.nlp)
        return Workers(job)
