import pytest

from tests.answering.shelf import Shelf
from tests.answering.tutor.playing import LESSONS


@pytest.fixture(scope="package")
def lessons(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("lessons"), LESSONS)
