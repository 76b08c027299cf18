"""`make local`: start and seed what the functions need under `sam local`."""

import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import click

from tools.aws.artifacts import ENV_FILE, copy_build_for_this_machine
from tools.aws.samples import seed
from tools.aws.stack import local_stack

FIRST_PORT = urlsplit(ENV_FILE["Parameters"]["AWS_ENDPOINT_URL"]).port or 0


@contextmanager
def forwarding(listen: tuple[str, int], target_port: int) -> Iterator[int]:
    """Pass connections on to a port of 127.0.0.1, which Docker Engine's containers cannot reach themselves."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", target_port)) as target:
                threading.Thread(target=_copy, args=(self.request, target), daemon=True).start()
                _copy(target, self.request)

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True

    with Server(listen, Relay) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@click.command()
@click.option("--bridge", default="", help="Also listen on this address of Docker's bridge, such as 172.17.0.1.")
def main(bridge: str) -> None:
    copy_build_for_this_machine()
    variables = {"ASKBOOK_QUIET_SECONDS": ENV_FILE["Parameters"]["ASKBOOK_QUIET_SECONDS"]}
    with ExitStack() as running, suppress(KeyboardInterrupt):
        try:
            stack = running.enter_context(local_stack(variables=variables, first_port=FIRST_PORT))
            for port in range(FIRST_PORT, FIRST_PORT + 4) if bridge else ():
                running.enter_context(forwarding((bridge, port), port))
        except OSError as error:
            raise click.ClickException(
                f"Cannot use ports {FIRST_PORT} to {FIRST_PORT + 3}: {error.strerror}. Free them, and check BRIDGE."
            ) from None
        seed(stack)
        click.echo(f"AWS is at {stack.cloud.url}, with the example book live. Ctrl-C stops it. In another terminal:")
        click.echo("  sam local invoke QueryFunction -e events/query-ask.json\n  sam local start-api")
        while True:
            stack.deliver()
            time.sleep(1)


if __name__ == "__main__":
    main()
