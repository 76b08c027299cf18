"""A program written against a release still finds everything that it uses, but for what CHANGELOG.md says is gone."""

import re

import pytest

from tests.release import interface
from tests.release.restore import RELEASES, recorded

REMOVED_SETTINGS = (
    "chunk_overlap",
    "extractor",
    "insights_similarity",
    "provider_rest",
    "reader_share",
    "top_k",
    "top_p",
)
REMOVED = re.compile(rf"(?:Settings\.)?(?:{'|'.join(REMOVED_SETTINGS)})\b")


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("part", interface.PARTS)
def test_nothing_released_is_gone_or_changed(release, part):
    gone = set(recorded(release, "interface")[part]) - set(interface.PARTS[part]())
    assert [line for line in sorted(gone) if not REMOVED.match(line)] == []
