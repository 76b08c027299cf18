import pytest
from hypothesis import HealthCheck, given, settings

from tools.fuzz.__main__ import fault_of, readers_in_this_process
from tools.fuzz.inputs import strategies


@pytest.mark.parametrize("suffix", list(strategies()))
def test_a_random_file_is_read_or_refused_with_a_cause(suffix):
    @settings(max_examples=15, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(strategies()[suffix])
    def has_no_fault(data):
        assert fault_of(suffix, data) is None

    with readers_in_this_process():
        has_no_fault()
