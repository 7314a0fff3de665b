import io
import re
import sys

import pytest

from rezeptwerk.common.progress import show_progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def work(monkeypatch):
    """Takes items, each in the given number of seconds."""
    now = [0.0]
    monkeypatch.setattr("tqdm.std.time", lambda: now[0])

    def run(seconds):
        for duration in show_progress("Importing", seconds, unit="recipes"):
            now[0] += duration

    return run


def test_a_log_gets_a_plain_line_every_half_minute(work, capsys):
    work([1] * 100)
    out, err = capsys.readouterr()
    assert out == ""
    assert re.findall(r"(?m)^Importing: +\d+% (\d+)/100 \[[ -~]+ recipes/s\]$", err) == ["30", "60", "90"]
    assert len(err.splitlines()) == 3


def test_the_lines_go_on_when_quick_items_give_way_to_slow_ones(work, capsys):
    work([0.01] * 3100 + [30] * 4)
    assert len(capsys.readouterr().err.splitlines()) == 5


def test_quick_work_shows_nothing(work, capsys):
    work([1] * 5)
    assert capsys.readouterr().err == ""


def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end(work, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    work([1] * 5)
    assert re.search(r"\rImporting: +40%\|.*\r +\r$", sys.stderr.getvalue())
    assert "\n" not in sys.stderr.getvalue()
