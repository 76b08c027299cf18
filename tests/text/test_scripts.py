import re

import pytest

from askbook.text import scripts
from askbook.text.scripts import HANGUL, MARKS, UNSPACED, ScriptPattern, is_latin

WORD = rf"[{UNSPACED}{HANGUL}]|[^\W{UNSPACED}{HANGUL}]+[{MARKS}]*"


@pytest.mark.parametrize("name", [name for name in vars(scripts) if name.isupper() and name[0] != "_"])
def test_no_character_of_a_class_counts_as_latin(name):
    latin = "".join(filter(is_latin, map(chr, range(0x10000))))
    assert not re.search(f"[{getattr(scripts, name)}]", latin)


@pytest.mark.parametrize("text", ["plain", "déjà vu — ∑ “Việt”", "a 機械", "한국어", "हिन्दी", "ไทย", "e\u0301", ""])
def test_a_script_pattern_matches_as_its_whole_source_does(text):
    assert ScriptPattern(WORD).for_text(text).findall(text) == re.findall(WORD, text)
