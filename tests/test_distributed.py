"""A real cluster of two worker processes on loopback, with the bundled model."""

import os
import pickle
import signal
import socket
from contextlib import closing
from pathlib import Path

import pytest

from spacy_disfl import DisflError
from spacy_disfl.distributed import fluent_text
from spacy_disfl.scale.cluster import Cluster
from spacy_disfl.scale.loader import Loader
from tests.cli.conftest import command  # noqa: F401

distributed = pytest.importorskip("distributed")
bags = pytest.importorskip("dask.bag")
frames = pytest.importorskip("dask.dataframe")
pandas = pytest.importorskip("pandas")


def local_cluster(workers, folder, **scheduler):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Even without a dashboard, the scheduler would take port 8787.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", **scheduler},
        local_directory=folder,
    )


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    def count_loads():
        from spacy_disfl import loading

        load, loading.loads = loading.load_pipeline, []
        loading.load_pipeline = lambda *given: loading.loads.append(repr(given)) or load(*given)

    with (
        local_cluster(2, tmp_path_factory.mktemp("dask")) as cluster,
        distributed.Client(cluster) as client,
    ):
        client.register_worker_callbacks(count_loads)
        yield client


@pytest.fixture
def clean(command, client):  # noqa: F811
    """Cleans a folder of a dozen files on the cluster."""
    Path("in").mkdir()
    for n in range(12):
        Path(f"in/{n}.txt").write_text(f"Um, it is {n}.\n")
    return lambda: command("clean", "in", "-o", "out", "--scheduler", client.scheduler.address)


CLEAN = {f"{n}.txt": f"It is {n}.\n" for n in range(12)}


def outputs():
    return {path.name: path.read_text() for path in Path("out").glob("[!.]*")}


def test_files_are_cleaned_past_a_bad_one_and_a_rerun_skips_them(clean):
    Path("in/bad.json").write_text("{")
    status, _, err = clean()
    assert (status, outputs()) == (1, CLEAN)
    assert "bad.json" in err and "1 of 13 files failed" in err
    assert "Skipped 12 of 13" in clean().err


def test_a_bag_keeps_its_order_and_a_worker_loads_once(client):
    def loads():
        from spacy_disfl import loading

        return loading.loads

    texts = bags.from_sequence(["Um, yes.", None, "", "Uh, no."] * 4, npartitions=8)
    for _ in range(2):
        assert fluent_text(texts).compute() == ["Yes.", None, "", "No."] * 4
    assert max(map(len, client.run(loads).values())) == 1


def test_a_column_keeps_its_index_and_takes_settings(client):
    table = pandas.DataFrame({"text": ["Um, yes.", None, "Uh, no."]}, index=[3, 5, 8])
    frame = frames.from_pandas(table, npartitions=2)
    frame["fluent"] = fluent_text(frame["text"], keep=["uh"])
    assert frame.compute()["fluent"].fillna("?").to_dict() == {3: "Yes.", 5: "?", 8: "Uh, no."}


def test_a_killed_worker_loses_nothing(clean, client, tmp_path):
    def arm(marker):
        from spacy_disfl.transcripts import Transcript

        def tag(self, nlp, tag=Transcript.tag):
            if self.name.endswith("7.txt") and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return tag(self, nlp)

        Transcript.tag = tag

    client.run(arm, tmp_path / "killed")
    assert (clean().status, outputs()) == (0, CLEAN)
    assert (tmp_path / "killed").exists()


def test_a_file_that_kills_workers_takes_no_other_with_it(tmp_path):
    def job(name, text):
        return os.kill(os.getpid(), signal.SIGKILL) if name == "bad" else text.encode()

    with (
        local_cluster(1, tmp_path, allowed_failures=0) as cluster,
        closing(Cluster(job, cluster.scheduler_address)) as workers,
    ):
        first, bad, last = [workers.submit(name, name) for name in ("first", "bad", "last")]
        assert first() == b"first"
        with pytest.raises(DisflError, match="took bad died"):
            bad()
        assert last() == b"last"


def test_a_worker_with_another_model_is_refused(tmp_path):
    (tmp_path / "config.cfg").write_text("the client's")
    sent = pickle.dumps(Loader(str(tmp_path), {}))
    (tmp_path / "config.cfg").write_text("the worker's")
    with pytest.raises(DisflError, match="another copy of the model"):
        _ = pickle.loads(sent).nlp


def test_no_scheduler_gets_one_line(command, monkeypatch):  # noqa: F811
    monkeypatch.setattr("spacy_disfl.scale.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, err = command("clean", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, err.count("\n")) == (1, 1)
    assert "Cannot reach" in err


@pytest.mark.parametrize(
    ("texts", "settings", "cause"),
    [
        (["um"], {}, "not a list"),
        (frames.from_pandas(pandas.DataFrame({"text": ["um"]})), {}, "one column"),
        (bags.from_sequence([{"text": "um"}]), {}, "not dict"),
        (bags.from_sequence(["um"]), {"level": "most"}, "level"),
        (bags.from_sequence(["um"]), {"keep": "um"}, "a list"),
        (bags.from_sequence(["um"]), {"model": "slow"}, "accurate, fast"),
    ],
)
def test_bad_arguments(texts, settings, cause):
    with pytest.raises(DisflError, match=cause):
        fluent_text(texts, **settings).compute(scheduler="sync")
