import pytest

from tests.answering.keyless.course import publish_course


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return publish_course(tmp_path_factory.mktemp("course"))
