"""What the rules know of Chinese, as `lexicon` is what they know of English."""

import re

DIGITS = frozenset("〇零一二三四五六七八九幺")
# These ask a question wherever they stand, as does a verb on both sides of 不 or 没.
ASKING = re.compile(r"[吗嗎呢谁誰哪啥几幾]|[什怎][么麼]|多少|如何|是否|(.)[不没沒]\1")
# Alone in its sentence, 嗯 means yes.
ANSWER = r"(?<![^\s。？！：「“])嗯+(?=[。？！」”\n]|$)|嗯哼"
_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA_OR_HANGUL = re.compile(r"[\u3041-\u3096\u30a1-\u30fa\uac00-\ud7a3]")


def is_chinese(sentence: str) -> bool:
    """By its script: a language identifier takes short Mandarin for Wu, Cantonese or Japanese."""
    return bool(_HAN.search(sentence)) and not _KANA_OR_HANGUL.search(sentence)
