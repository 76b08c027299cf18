"""A Lambda function on this machine: a pool of processes, each behind its own Runtime API."""

import json
import queue
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from werkzeug import Request, Response
from werkzeug.serving import make_server

_LONGEST_PAYLOAD = 6 * 2**20


@dataclass(frozen=True)
class Result:
    payload: Any
    failed: bool = False


def _fault(kind: str, message: str) -> Result:
    return Result({"errorType": kind, "errorMessage": message}, failed=True)


@dataclass(frozen=True)
class Code:
    """How to start a function's runtime client, and the folders that it imports from."""

    command: Sequence[str]
    path: Sequence[Path]

    def start(self, environment: Mapping[str, str], log: Path) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            command = [*self.command, "app.handler"]
            return subprocess.Popen(command, env=environment, cwd=self.path[0], stdout=output, stderr=output)


class Function:
    """A test may change `timeout` between calls."""

    def __init__(self, name: str, code: Code, variables: Mapping[str, str], timeout: float, log: Path) -> None:
        self.variables = dict(variables)
        self.timeout = timeout
        self.log = log
        self.workers: list[Worker] = []
        self._name = name
        self._code = code
        self._idle: list[Worker] = []
        log.touch()

    def invoke(self, event: Any) -> Result:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker(self._code, self._environment(), self.log)
            self.workers.append(worker)
        result = worker.invoke(event, self.timeout)
        if worker.process.poll() is None:
            self._idle.append(worker)
        return result

    def stop(self) -> None:
        """The next call starts cold."""
        self._idle.clear()
        while self.workers:
            self.workers.pop().stop()

    def _environment(self) -> dict[str, str]:
        return self.variables | {
            "AWS_LAMBDA_FUNCTION_NAME": self._name,
            "LAMBDA_TASK_ROOT": str(self._code.path[0]),
            "PYTHONPATH": ":".join(map(str, self._code.path)),
            "PYTHONUNBUFFERED": "1",
            "LANG": "C.UTF-8",
            "TMPDIR": tempfile.gettempdir(),
        }


class Worker:
    def __init__(self, code: Code, environment: Mapping[str, str], log: Path) -> None:
        self._events: queue.Queue[Response] = queue.Queue()
        self._results: queue.Queue[Result] = queue.Queue()
        self._server = make_server("127.0.0.1", 0, Request.application(self._runtime_api), threaded=True)
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()
        self._ready = threading.Event()
        self.process = code.start({**environment, "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{self._server.port}"}, log)
        threading.Thread(target=self._watch, daemon=True).start()

    def invoke(self, event: Any, timeout: float) -> Result:
        self._ready.wait()
        trace = f"1-{int(time.time()):08x}-{uuid.uuid4().hex[:24]}"
        headers = {
            "Lambda-Runtime-Aws-Request-Id": str(uuid.uuid4()),
            "Lambda-Runtime-Deadline-Ms": str(int((time.time() + timeout) * 1000)),
            "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:::function:local",
            "Lambda-Runtime-Trace-Id": f"Root={trace};Parent={'1' * 16};Sampled=1",
        }
        self._events.put(Response(json.dumps(event), headers=headers, content_type="application/json"))
        try:
            return self._results.get(timeout=timeout)
        except queue.Empty:
            self.stop()
            return _fault("Sandbox.Timedout", f"Task timed out after {timeout:.2f} seconds")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def _watch(self) -> None:
        self._results.put(_fault("Runtime.ExitError", f"Runtime exited with status {self.process.wait()}"))
        self._ready.set()
        self._events.put(Response(status=500))
        self._server.shutdown()

    def _runtime_api(self, request: Request) -> Response:
        if request.method == "GET":
            self._ready.set()
            return self._events.get()
        if len(request.get_data()) > _LONGEST_PAYLOAD:
            self._results.put(_fault("Function.ResponseSizeTooLarge", "The response is over 6 MB"))
        else:
            self._results.put(Result(json.loads(request.get_data()), failed=request.path.endswith("/error")))
        return Response(status=202)
