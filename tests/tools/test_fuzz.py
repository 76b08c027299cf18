import pytest
from hypothesis import HealthCheck, given, settings

from tools.fuzz.inputs import strategies


@pytest.mark.parametrize("suffix", list(strategies()))
def test_the_fuzzer_can_make_files_of_each_format(suffix):
    @settings(max_examples=10, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(strategies()[suffix])
    def is_a_file(data):
        assert isinstance(data, bytes)

    is_a_file()
