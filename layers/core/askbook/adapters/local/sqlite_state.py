"""State in one SQLite file that several processes share."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from askbook.adapters.local.folder_blobs import disk_errors
from askbook.errors import Rejected, Unavailable
from askbook.models.base import FORMAT, require_known_format
from askbook.models.prompts import Json
from askbook.ports import Key, Record, new_revision

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS records (
    grp TEXT, name TEXT, value TEXT NOT NULL, revision INTEGER NOT NULL, expires_at REAL, PRIMARY KEY (grp, name)
);
CREATE INDEX IF NOT EXISTS by_expiry ON records (expires_at);
PRAGMA user_version = {FORMAT};
"""
_ALIVE = "(expires_at IS NULL OR expires_at > ?)"
_GET = f"SELECT value, revision FROM records WHERE grp = ? AND name = ? AND {_ALIVE}"
_SCAN = f"SELECT name, value FROM records WHERE grp = ? AND name >= ? AND {_ALIVE} ORDER BY name LIMIT 500"


class SqliteState:
    def __init__(self, path: Path, busy_timeout: float = 5) -> None:
        self._path = path
        self._busy_timeout = busy_timeout
        self._lock = threading.Lock()
        self._open: tuple[int, sqlite3.Connection] | None = None

    def get(self, key: Key) -> Record | None:
        return _record(self._select(_GET, *key))

    def put(self, key: Key, value: Json, expires_at: float | None = None) -> None:
        with self._transaction() as database:
            _write(database, key, value, expires_at)

    def replace(self, key: Key, value: Json, revision: int | None, expires_at: float | None = None) -> bool:
        with self._transaction() as database:
            record = _read(database, key)
            if (record.revision if record else None) != revision:
                return False
            _write(database, key, value, expires_at)
            return True

    def delete(self, key: Key) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM records WHERE grp = ? AND name = ?", key)

    def take(self, key: Key, amount: int, limit: int, expires_at: float) -> bool:
        with self._transaction() as database:
            record = _read(database, key)
            count = amount + (record.value["count"] if record else 0)
            if count > limit:
                return False
            _write(database, key, {"count": count}, expires_at)
            return True

    def scan(self, group: str) -> Iterator[tuple[str, Json]]:
        start = ""
        while page := self._select(_SCAN, group, start):
            yield from ((name, json.loads(value)) for name, value in page)
            start = page[-1][0] + "\0"  # The next page starts just after the last name.

    def _select(self, query: str, *parameters: str) -> list[Any]:
        with self._lock, self._errors():
            if not self._path.exists():  # A read must not create the home folder.
                return []
            return self._database().execute(query, (*parameters, time.time())).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors(), self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("DELETE FROM records WHERE expires_at <= ?", (time.time(),))
            yield database

    def _database(self) -> sqlite3.Connection:
        """Opened again if the file has been replaced, as when the folder is deleted under a running server."""
        if self._open and not (self._path.exists() and self._path.stat().st_ino == self._open[0]):
            self._open[1].close()
            self._open = None
        if not self._open:
            database = self._connect()
            self._open = (self._path.stat().st_ino, database)
        return self._open[1]

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # The file holds readers' questions and the key that signs tokens. SQLite gives its journal the same mode.
        if not self._path.exists():
            self._path.touch(0o600)
        # SQLite does not wait for another process that is switching the journal mode.
        with FileLock(self._path.with_suffix(".lock")):
            database = sqlite3.connect(self._path, self._busy_timeout, isolation_level=None, check_same_thread=False)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version == 0:
                database.executescript(_SCHEMA)
        require_known_format(version, str(self._path), Rejected)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA secure_delete = ON")  # An expired question must not linger in a free page.
        return database

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with disk_errors(self._path):
                yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise Unavailable(f"Another process is holding {self._path}. Try again.") from error
            damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            remedy = "Move it away and run `askbook ingest`" if damaged else "Check its permissions and free space"
            raise Rejected(f"Cannot use {self._path}: {error}. {remedy}.") from error


def _record(rows: list[Any]) -> Record | None:
    return Record(json.loads(rows[0][0]), rows[0][1]) if rows else None


def _read(database: sqlite3.Connection, key: Key) -> Record | None:
    return _record(database.execute(_GET, (*key, time.time())).fetchall())


def _write(database: sqlite3.Connection, key: Key, value: Json, expires_at: float | None) -> None:
    row = (*key, json.dumps(value), new_revision(), expires_at)
    database.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)", row)
