"""Functions that are forked from one warm process, since imports take most of the time of a small stack.

`make check-aws` and the benchmarks start each function cold.
"""

import multiprocessing
from functools import partial

from tools.aws import runtime_client
from tools.aws.artifacts import from_source
from tools.aws.functions import Code
from tools.aws.stack import local_stack

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.aws.warm"])


class _Fork:
    """The part of Popen that a function's worker uses."""

    def __init__(self, *arguments):
        self._process = _forks.Process(target=runtime_client.after_fork, args=arguments, daemon=True)
        self._process.start()
        self.kill = self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()


class _Forked(Code):
    def start(self, environment, log):
        return _Fork(dict(environment), str(log))


def _code(template, function):
    return _Forked((), from_source(template, function).path)


forked_stack = partial(local_stack, _code)
