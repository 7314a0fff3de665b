"""Stores the results of a version's checks. They lie beside its report, since a version never changes."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from rezeptwerk.common.errors import GateError
from rezeptwerk.common.files import is_intact, read_document, timestamp, write_document
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.old_formats import convert_verdict
from rezeptwerk.warehouse.storage.documents import read_record
from rezeptwerk.warehouse.versions.store import Version

VERDICT_FORMAT = 2
OVERRIDE_FORMAT = 1

Status = Literal["passed", "not_measured", "off", "warned", "blocked"]
State = Literal["passed", "warned", "blocked", "overridden", "unchecked"]
Measures = dict[str, float | None]

# How users read each status, the worst first.
STATUS_WORDS: dict[Status, str] = {
    "blocked": "blocked",
    "warned": "warned",
    "passed": "passed",
    "not_measured": "skipped",
    "off": "switched off",
}


class Blocked(GateError):
    """The checks block a version. It is stored, but not published."""

    def __init__(self, message: str, version: Version) -> None:
        super().__init__(message)
        self.version = version


@dataclass(frozen=True)
class Finding:
    """The result of one check. A check that fails says `blocked`, and its setting may make that `warned`."""

    summary: str
    status: Status = "passed"
    rows: list[dict[str, Any]] = field(default_factory=list)
    """The first failing rows. They name recipes by id and quote none, so a takedown need not touch them."""
    comparisons: list[dict[str, Any]] = field(default_factory=list)
    """Each metric that the check compared with a threshold. Its `outcome` is a `Status`."""
    next_step: str = ""
    """The command to run after a failure. If the check gives none, it is `why` on the first of the rows."""
    check: str = ""


@dataclass(frozen=True)
class Verdict:
    """The record of a version's results: the finding of each check, and the measures of each source."""

    version: str
    key: str
    """A checksum of all that the findings depend on."""
    checked: str
    baseline: str | None
    """The version that was `latest` at the time."""
    parts: dict[str, int]
    """The batch of each raw part that was built. The manifest has those of the version's first build."""
    fresh: bool
    """Whether the version was built with `--fresh`."""
    settings: dict[str, Any]
    findings: list[Finding]
    measures: dict[str, Measures]
    """For each source, the means of `checks/measures.py` over a sample of its raw recipes."""

    def having(self, status: Status) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == status]

    @property
    def state(self) -> State:
        return "blocked" if self.having("blocked") else "warned" if self.having("warned") else "passed"


@dataclass(frozen=True)
class Override:
    """A user's decision to publish a blocked version."""

    reason: str
    time: str
    checks: list[str]
    """The checks that blocked it."""


@dataclass(frozen=True)
class VerdictStore:
    home: Home

    def folder_of(self, version_id: str) -> Path:
        return self.home.reports / version_id

    def report_file(self, version_id: str) -> Path:
        return self.folder_of(version_id) / "report.html"

    def read(self, version_id: str) -> Verdict | None:
        """Read a version's verdict. A damaged one counts as none, so that the version is checked again."""
        path = self.folder_of(version_id) / "verdict.json"
        if not path.exists() or not is_intact(path):
            return None
        content = read_document(path, format_version=VERDICT_FORMAT)
        if content.pop("format") == 1:
            convert_verdict(content)
        return Verdict(**{**content, "findings": [Finding(**each) for each in content["findings"]]})

    def write(self, verdict: Verdict) -> None:
        # The report tells the verdict, so it must not outlive the one that it was made from.
        self.report_file(verdict.version).unlink(missing_ok=True)
        path = self.folder_of(verdict.version) / "verdict.json"
        write_document(path, asdict(verdict), format_version=VERDICT_FORMAT)

    def override_of(self, verdict: Verdict) -> Override | None:
        """Return the user's override of this verdict, unless a further check has blocked since."""
        path = self.folder_of(verdict.version) / "override.json"
        override = read_record(path, Override, format_version=OVERRIDE_FORMAT) if path.exists() else None
        blocking = {finding.check for finding in verdict.having("blocked")}
        return override if override and blocking and blocking <= set(override.checks) else None

    def override(self, verdict: Verdict, reason: str) -> None:
        override = Override(reason, timestamp(), [finding.check for finding in verdict.having("blocked")])
        self.report_file(verdict.version).unlink(missing_ok=True)
        path = self.folder_of(verdict.version) / "override.json"
        write_document(path, asdict(override), format_version=OVERRIDE_FORMAT)

    def state(self, version_id: str) -> State:
        verdict = self.read(version_id)
        if verdict is None:
            return "unchecked"
        return "overridden" if self.override_of(verdict) else verdict.state
