import asyncio
from types import SimpleNamespace

import pytest

from rezeptwerk.crawlers.politeness import pace as module
from rezeptwerk.crawlers.politeness.pace import Pace, retry_after_seconds
from rezeptwerk.crawlers.politeness.refusals import HostUnavailable


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by waiting."""
    clock = SimpleNamespace(now=1000.0)

    async def sleep(seconds):
        clock.now += seconds

    monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: clock.now))
    monkeypatch.setattr(module, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    return clock


@pytest.fixture
def pace(clock):
    return Pace("https://a.example", first_pause=8, remember=lambda *_: None)


def wait_for_turn(pace, clock):
    async def take():
        async with pace.turn():
            pass

    before = clock.now
    asyncio.run(take())
    return clock.now - before


def test_pauses_double_until_the_host_is_given_up(pace, clock):
    waits = []
    for _ in range(8):
        pace.back_off("HTTP 429", sent_at=clock.now)
        waits.append(wait_for_turn(pace, clock))
    pace.back_off("HTTP 429", sent_at=clock.now)

    assert waits == [8, 16, 32, 64, 128, 256, 512, 1024]
    with pytest.raises(HostUnavailable, match=r"a\.example keeps refusing \(HTTP 429\)"):
        wait_for_turn(pace, clock)


def test_requests_that_were_under_way_together_make_one_pause(pace, clock):
    for _ in range(20):
        pace.back_off("HTTP 503", sent_at=clock.now - 1)

    assert wait_for_turn(pace, clock) == 8


def test_only_faults_in_a_row_pause_a_host(pace, clock):
    for _ in range(2):
        pace.note_success()
        for _ in range(9):
            pace.note_fault("HTTP 403", sent_at=clock.now)
    assert wait_for_turn(pace, clock) == 0

    pace.note_fault("HTTP 403", sent_at=clock.now)
    assert wait_for_turn(pace, clock) == 8


def test_the_next_process_keeps_the_delay_before_its_first_request(clock):
    remembered = []
    Pace("https://a.example", 8, lambda *values: remembered.extend(values)).set_delay(10)
    clock.now += 500

    assert wait_for_turn(Pace("https://a.example", 8, print, *remembered), clock) == 10


@pytest.mark.usefixtures("clock")
@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("Thu, 01 Jan 1970 00:20:00 GMT", 200),
        ("soon", 0),
        ("-5", 0),
        ("nan", 0),
        ("1e99", 604800),
    ],
)
def test_retry_after(header, seconds):
    assert retry_after_seconds(header) == seconds
