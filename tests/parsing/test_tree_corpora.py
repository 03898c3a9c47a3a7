"""The splits, on made-up corpora."""

from spacy_disfl.parsing import corpora
from spacy_disfl.parsing.__main__ import main
from spacy_disfl.parsing.docs import read_trees


def convert(folder, name, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    main([name], data=folder, output=folder)
    splits = [read_trees(folder / f"{name}-{split}.spacy") for split in ("train", "dev", "test")]
    unlabelled = (folder / f"{name}-unlabelled.txt").read_text("utf-8").splitlines()
    return [[tree.words[0] for tree in trees] for trees in splits], sorted(unlabelled)


def test_sinica_is_split_by_blocks_and_the_talk_is_segmented(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "_BLOCK", 2)
    trees = [f"#{n} S(theme:Neu:{n}|agent:Nhaa:我們|Head:VK1:喜歡)#" for n in range(22)]
    talk = "# 題目\n### 名字：\n我們喜歡，喜歡我們。我們喜歡！see https://a.b/ 吧\n> 筆記\n"
    files = {"zh-sinica/parsed": "\n".join(trees), "zh-taiwan-transcripts/2017-01-a.md": talk}
    (train, dev, test), unlabelled = convert(tmp_path, "sinica", files)
    assert (len(train), dev, test) == (16, ["0", "1", "20", "21"], ["2", "3"])
    assert unlabelled == ["喜歡 我們", "我們 喜歡"]


def test_no_switchboard_conversation_serves_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "SEED_WORDS", 1)
    header = "caller,text,trees,ptb_treenumbers\n"
    files = {
        f"swda/sw_1_{n}.utt.csv": f"{header}A,W{n} th- isn't. /,(NN w{n}),1\n"
        for n in (2001, 3001, 4001, 4200, 4501)
    }
    ([seed], dev, test), unlabelled = convert(tmp_path, "swda", files)
    assert (dev, test) == (["w4501"], ["w4001"])
    assert unlabelled == [f"{word} is n't" for word in {"w2001", "w3001"} - {seed}]
