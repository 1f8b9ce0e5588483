"""Runs the cofactor command, named by $COFACTOR, in a directory of the test's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COFACTOR = os.path.abspath(os.environ["COFACTOR"])
TIMEOUT_SECONDS = 120


class ProcessTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, name: str, content: str | bytes) -> str:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def cofactor(
        self, *arguments: str, stdin: str = "", **environment: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [COFACTOR, *arguments],
            cwd=self.directory,
            env={**os.environ, **environment},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def output(self, *arguments: str, stdin: str = "", **environment: str) -> str:
        result = self.cofactor(*arguments, stdin=stdin, **environment)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def script_output(self, source: str | bytes) -> str:
        return self.output(self.write("main.factor", source))

    def script_error(self, source: str | bytes) -> str:
        result = self.cofactor(self.write("main.factor", source))
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr
