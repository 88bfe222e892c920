"""Chooses files within pytest's own collection, keeps imports in the tree under test, and writes the report."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import sys
from typing import Any, Iterator

import pytest

SCRATCH = os.environ["PREBRIEF_SCRATCH"]
with open(os.path.join(SCRATCH, "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
ROOT: str = PLAN["root"]
CHOSEN: set[str] | None = None if PLAN["selection"] is None else set(PLAN["selection"])
FIXTURE_DIRS = tuple(os.path.dirname(path) + os.sep for path in CHOSEN or () if os.path.basename(path) == "conftest.py")
LONGEST_TEXT = 20_000
# A doctest's report begins with its source, which is the same however it fails.
DOCTEST = re.compile(r"^\d+ +(>>> .*\n(?:\d+ +\.\.\..*\n)*)(?=Expected|Differences|UNEXPECTED)", re.M)


def within(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def relocated(path: str) -> str:
    """An editable install points at the checkout that it was made in, which a worktree or a copy is not."""
    real = os.path.realpath(path)
    if within(ROOT, real) or "site-packages" in real or within(os.path.dirname(os.path.realpath(os.__file__)), real):
        return path
    for other in PLAN["elsewhere"]:
        if within(other, real):
            return os.path.normpath(os.path.join(ROOT, os.path.relpath(real, other)))
    return path


class Relocator:
    """Does the same for an editable install that works through an import hook."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        if path is not None:
            return None
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            moved = relocated(spec.origin) if spec.has_location else spec.origin
            if moved == spec.origin or not moved.endswith(".py"):
                return spec
            if not os.path.exists(moved):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return importlib.util.spec_from_file_location(name, moved)
        return None


if PLAN["elsewhere"]:
    moved_paths = [relocated(entry) for entry in sys.path if entry and relocated(entry) != entry]
    sys.path[:] = [entry and relocated(entry) for entry in sys.path]
    # For the programs that tests start.
    os.environ["PYTHONPATH"] = os.pathsep.join([*moved_paths, os.environ["PYTHONPATH"]])
    sys.meta_path.insert(1, Relocator)


def is_chosen(path: str) -> bool:
    return CHOSEN is None or path in CHOSEN or path.startswith(FIXTURE_DIRS)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    # A partial run would miss any threshold, and the data would be written into the tree.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    for option in ("xmlpath", "htmlpath", "report_log", "update_snapshots", "snapshot_update"):
        if getattr(config.option, option, None):
            setattr(config.option, option, None)
    if hasattr(config.option, "log_file"):
        config.option.log_file = os.path.join(SCRATCH, "pytest.log")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(str(config.rootdir)))


def is_ignored(path: str) -> bool | None:
    is_module = path.endswith(".py") and os.path.basename(path) != "__init__.py"
    return True if path in PLAN["worktrees"] or (is_module and not is_chosen(path)) else None


if int(pytest.__version__.split(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path: Any) -> bool | None:
        return is_ignored(str(collection_path))

else:

    def pytest_ignore_collect(path: Any) -> bool | None:  # type: ignore[misc]
        return is_ignored(str(path))


def installed_copy() -> str | None:
    """A module of site-packages that stands in for an edited file, which then was not tested."""
    loaded = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)]
    files = {os.path.realpath(file) for file in loaded if isinstance(file, str)}
    for edited in set(PLAN["edited"]) - files:
        folder = os.path.dirname(edited)
        while os.path.exists(os.path.join(folder, "__init__.py")):
            folder = os.path.dirname(folder)
        if folder != os.path.dirname(edited) or os.path.basename(folder) == "src":
            ending = os.sep + os.path.join("site-packages", os.path.relpath(edited, folder))
            for file in files:
                if file.endswith(ending):
                    return file
    return None


def pytest_sessionfinish() -> None:
    # Under xdist this runs in each worker, where the tests' imports are.
    module = installed_copy()
    if module:
        with open(os.path.join(SCRATCH, "installed.txt"), "w", encoding="utf-8") as file:
            file.write(module)


class Reporter:
    def __init__(self, rootdir: str) -> None:
        self.rootdir = rootdir
        self.files: set[str] = set()
        self.tests: dict[str, list[dict[str, Any]]] = {"passed": [], "skipped": [], "failures": []}
        self.failed: set[str] = set()

    def named(self, nodeid: str) -> dict[str, Any]:
        path, _, name = nodeid.partition("::")
        file = os.path.normpath(os.path.join(self.rootdir, path))
        if os.path.isfile(file):
            self.files.add(file)
        head, bracket, parameters = name.partition("[")
        named = {"file": file if path else "", "test": head.replace("::", " > ") + bracket + parameters}
        return {key: value for key, value in named.items() if value}

    def add_failure(self, report: Any) -> None:
        # Each subtest is a failure of its own, or an older one would hide a new one.
        is_subtest = type(report).__name__.lower() == "subtestreport"
        if report.nodeid in self.failed and not is_subtest:
            return
        self.failed.add(report.nodeid)
        named = self.named(report.nodeid)
        if is_subtest:
            named["test"] += report.head_line[len(report.location[2]) :]
            named["isPart"] = True
        trace = report.longreprtext[-LONGEST_TEXT:]
        crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", None)
        said = "\n".join(line[4:] for line in trace.splitlines() if line.startswith("E "))
        example = DOCTEST.search(trace)
        if example:
            said = trace[example.end() :] + "\n" + example[1]
        error = (crash if report.when != "collect" else None) or said or trace
        self.tests["failures"].append({**named, "error": error[:LONGEST_TEXT], "trace": trace})

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.add_failure(report)
        elif report.skipped:
            self.tests["skipped"].append({"test": "the whole file", **self.named(report.nodeid)})

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.add_failure(report)
        elif type(report).__name__ != "TestReport":
            return
        elif report.skipped:
            self.tests["skipped"].append(self.named(report.nodeid))
        elif report.passed and report.when == "call" and report.nodeid not in self.failed:
            self.tests["passed"].append(self.named(report.nodeid))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        report = {**self.tests, "files": sorted(self.files)}
        with open(os.path.join(SCRATCH, "report.json"), "w", encoding="utf-8") as file:
            json.dump({**report, "cutShort": exitstatus not in (0, 1, 5)}, file)
