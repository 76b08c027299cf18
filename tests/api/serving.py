"""Runs an app on loopback, as `askbook serve` does."""

import threading
from contextlib import contextmanager

from askbook.api.server import listen, make_server


@contextmanager
def serving(app, trusted_proxies=()):
    """Yields the server's address."""
    server = make_server(app, trusted_proxies)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(10)
