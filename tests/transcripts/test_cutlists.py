import csv
import io
import json
from pathlib import Path

import pycmx
import pytest
from timecode import Timecode

from spacy_disfl import Cut, CutList, DisflError, read_cuts
from spacy_disfl.transcripts.cutlists_edl import to_edl
from spacy_disfl.transcripts.media_ffmpeg import Media

CUTS = CutList(
    [Cut(1.5, 2.25, "um,", "filler", 0.99, "Zoë"), Cut(61.0, 62.5, 'a "b"', "restart", 0.5)],
    [(Cut(5, 5.01, "uh", "filler", 0.9), "too short")],
)
TIMES = [(1.5, 2.25), (61, 62.5)]


def read(folder, name, source):
    (folder / name).write_bytes(source.encode())
    return read_cuts(folder / name)


def test_cuts_are_sorted_and_joined():
    cuts = CutList([Cut(5, 6, "c"), Cut(1, 4, "a", "filler", 0.9), Cut(2, 3, "b", "edit", 0.5)])
    assert list(cuts) == [Cut(1, 4, "a b", "filler+edit", 0.5), Cut(5, 6, "c")]
    assert cuts.seconds == 4
    assert [cuts.retime(t) for t in (0.5, 1, 2, 4, 4.5, 5.5, 7)] == [0.5, 1, 1, 1, 1.5, 2, 3]


@pytest.mark.parametrize("cut", [Cut(2, 1), Cut(-1, 1), Cut(1, float("nan"))])
def test_a_cut_must_be_a_range(cut):
    with pytest.raises(DisflError, match="no range"):
        CutList([cut])


@pytest.mark.parametrize("name", ["a.json", "a.CSV", "a.txt"])
def test_a_list_is_read_back(tmp_path, name):
    CUTS.write(tmp_path / name)
    back = read_cuts(tmp_path / name)
    assert [cut[:2] for cut in back] == TIMES
    assert name == "a.txt" or list(back) == list(CUTS)


def test_json_has_the_reasons_and_labels_have_three_fields():
    assert json.loads(CUTS.render())["skipped"][0]["reason"] == "too short"
    labels = CutList([Cut(1, 2, "a\tb\nc", "filler", 0.987)]).render("labels")
    assert labels == "1.000000\t2.000000\ta b c [filler 0.99]\n"


def test_a_formula_stays_text():
    (row,) = csv.DictReader(io.StringIO(CutList([Cut(1, 2, "=1+1", speaker="@A")]).render("csv")))
    assert (row["words"], row["speaker"]) == ("'=1+1", "'@A")


@pytest.mark.parametrize(
    "name, source",
    [
        ("a.json", '\ufeff[{"start": "1:01", "end": 62.5}, {"start": 1.5, "end": 2.25}]'),
        ("a.csv", "\ufeffMy cuts\r\n\r\nNote;Start;End\r\nx;1,5;2,25\r\n;;\r\n;01:01;62,5"),
        ("a.csv", "start\tend\n1.5\t2\n1.75\t2.25\n6.1E+01\t62.5\n"),
        ("a.txt", "1,5\t2,25\tum\r\n\\\t100.0\t900.0\r\n\r\n9\t9\ta point\r\n61\t62.5"),
    ],
)
def test_an_edited_list_is_accepted(tmp_path, name, source):
    assert [cut[:2] for cut in read(tmp_path, name, source)] == TIMES


@pytest.mark.parametrize(
    "name, source, message",
    [
        ("a.json", '{"cuts": [\n{"start": 1,', "a.json, line 2: the JSON is cut off"),
        ("a.json", '{"segments": []}', '"cuts": expected a list'),
        ("a.json", '[{"start": 1}]', r"cuts\[0\]: end should be seconds.*missing"),
        ("a.json", '[{"start": true, "end": 2}]', "start should be seconds"),
        ("a.json", '[{"start": 1, "end": NaN}]', "end is not between"),
        ("a.json", "[" * 1000, "limit"),
        ("a.csv", "from,to\n1,2\n", "columns start and end"),
        ("a.csv", "start,end\n1,2\n4,3\n", "line 3: it ends at 3.0, before"),
        ("a.csv", "start,end\n1,5,2,5\n", "line 2: the row is malformed"),
        ("a.txt", "1\t2\n-1\t2\n", "line 2: start is not between"),
        ("a.txt", "1\tsoon\n", 'line 1: end should be seconds.*"soon"'),
        ("a.edl", "", "no cut list"),
    ],
)
def test_a_bad_list_is_named_with_its_place(tmp_path, name, source, message):
    with pytest.raises(DisflError, match=message):
        read(tmp_path, name, source)


@pytest.mark.parametrize(
    "fps, timecode", [("25/1", None), ("24000/1001", "01:00:00:00"), ("30000/1001", "00:09:58;10")]
)
def test_pycmx_reads_the_edl(fps, timecode):
    media = Media(Path("a b.mov"), 700, [{"channels": 2}], {"r_frame_rate": fps}, timecode, 59)
    rate = float(media.fps)

    def seconds(stamp):
        return (Timecode(fps, stamp).frames - Timecode(fps, timecode).frames) / rate

    events = pycmx.parse_cmx3600(io.StringIO(to_edl(CUTS, media))).events
    edits = [edit for event in events for edit in event.edits]
    assert [edit.clip_name for edit in edits] == ["a b.mov"] * 3
    length = int(700 * rate) / rate
    for edit, (start, end) in zip(edits, [(0, 1.5), (2.25, 61), (62.5, length)], strict=True):
        assert edit.channels.video and sorted(edit.channels.channels) == [1, 2]
        assert -1e-3 < start - seconds(edit.source_in) < 1 / rate
        assert -1e-3 < seconds(edit.source_out) - end < 1 / rate
