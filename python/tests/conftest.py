import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import glassbot

REPOSITORY = Path(__file__).parents[2]
RULES = REPOSITORY / "tests/data/rules"
QUICK = {"budget.generations": 30, "test.trials": 300}

Command = Callable[..., Any]


@pytest.fixture(autouse=True)
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def command() -> Command:
    """Runs the installed `glassbot` command, and gives what it prints with --json."""

    def run(*arguments: object, status: int = 0) -> Any:
        program = Path(sys.executable).with_name("glassbot")
        done = subprocess.run([program, *map(str, arguments), "--json"], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def trained() -> glassbot.Trained:
    return glassbot.train(glassbot.Task("light-net", set=QUICK), seed=3)
