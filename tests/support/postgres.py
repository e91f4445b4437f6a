"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


def find_programs():
    """Debian keeps the server's programs off the path."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(initdb).resolve().parent if initdb else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, folder):
        self._folder, self._port = Path(folder), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=meshsteer", "--encoding=UTF8")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"  # Only processes crash here.
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", self._folder / "log")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @contextmanager
    def frozen(self, url):
        """The sessions on one database stop answering, and so does the server to new ones."""
        with psycopg.connect(url) as connection:
            others = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            pids = [pid for (pid,) in connection.execute(others)]
        pids.append(int((self._folder / "data/postmaster.pid").read_text().split()[0]))
        try:
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)

    def new_database(self):
        """The URL of an empty database. It is the same one each time: making another copies hundreds of files."""
        url = f"postgresql://meshsteer@127.0.0.1:{self._port}/postgres"
        with psycopg.connect(url) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return url

    def _run(self, program, *arguments):
        command = [find_programs() / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.crash()
