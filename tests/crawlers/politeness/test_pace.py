import asyncio
import sqlite3
from types import SimpleNamespace

import pytest

from rezeptwerk.crawlers.politeness import pace as module
from rezeptwerk.crawlers.politeness.pace import Pace, Turn, retry_after_seconds
from rezeptwerk.crawlers.politeness.refusals import HostUnavailable
from rezeptwerk.warehouse.crawl.state import MIGRATIONS, CrawlState


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by waiting."""
    clock = SimpleNamespace(now=1000.0)

    async def sleep(seconds):
        clock.now += seconds + 1e-6

    monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: clock.now))
    monkeypatch.setattr(module, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    return clock


@pytest.fixture
def new_pace(clock):
    """Makes the pace of a live site, as each new crawl of one home does."""
    state = CrawlState(sqlite3.connect(":memory:"))
    state.database.executescript("".join(MIGRATIONS))
    yield lambda delay=0: Pace("https://a.example", state, delay, first_pause=8)
    state.database.close()


@pytest.fixture
def pace(new_pace):
    return new_pace()


def wait_for_turn(pace, clock, is_listing=False):
    async def take():
        async with pace.turn(is_listing=is_listing):
            pass

    before = clock.now
    asyncio.run(take())
    return round(clock.now - before)


def sent(at):
    return Turn(at, is_listing=False, follows_listing=False)


def test_pauses_double_until_the_host_is_given_up(pace, clock):
    waits = []
    for _ in range(8):
        pace.pause("HTTP 503", sent(clock.now))
        waits.append(wait_for_turn(pace, clock))
    pace.pause("HTTP 503", sent(clock.now))

    assert waits == [8, 16, 32, 64, 128, 256, 512, 1024]
    with pytest.raises(HostUnavailable, match=r"a\.example keeps refusing \(HTTP 503\)"):
        wait_for_turn(pace, clock)


def test_requests_that_were_under_way_together_make_one_pause(pace, clock):
    for _ in range(20):
        pace.note_too_many_requests(sent(clock.now - 1), retry_after=0)

    assert [wait_for_turn(pace, clock) for _ in range(2)] == [8, 2]


def test_only_faults_in_a_row_pause_a_host(pace, clock):
    for _ in range(2):
        pace.note_answer(sent(clock.now))
        for _ in range(9):
            pace.note_fault("HTTP 403", sent(clock.now))
    assert wait_for_turn(pace, clock) == 0

    pace.note_fault("HTTP 403", sent(clock.now))
    assert wait_for_turn(pace, clock) == 8


def test_the_next_process_keeps_the_delays_before_its_first_requests(new_pace, clock):
    first = new_pace()
    first.set_crawl_delay(10)
    first.note_too_many_requests(Turn(clock.now, is_listing=True, follows_listing=False), retry_after=0)
    clock.now += 500

    assert wait_for_turn(new_pace(), clock) == 10
    assert wait_for_turn(new_pace(), clock, is_listing=True) == 32


def simulate(pace, clock, gaps, block, refuses_the_next=False, listings=1000):
    """Ask for listings with five recipes after each, of a host that wants these gaps between each kind.

    Returns the share of refused requests, and the seconds that one listing and its recipes took.
    """
    last, start = {True: 0, False: 0}, clock.now
    blocked_until = refused = 0

    async def ask(is_listing):
        nonlocal blocked_until, refused
        async with pace.turn(is_listing=is_listing) as turn:
            is_refused = clock.now < blocked_until
            if not is_refused and clock.now - last[is_listing] < gaps[is_listing]:
                blocked_until, is_refused = clock.now + block, not refuses_the_next
            if is_refused:
                refused += 1
                pace.note_too_many_requests(turn, retry_after=0)
            else:
                last[is_listing] = clock.now
                pace.note_answer(turn)
        return is_refused

    async def crawl():
        for is_listing in [True, *[False] * 5] * listings:
            while await ask(is_listing):
                pass

    asyncio.run(crawl())
    return refused / (6 * listings), (clock.now - start) / listings


@pytest.mark.parametrize("refuses_the_next", [False, True])
@pytest.mark.parametrize("block", [10, 600])
@pytest.mark.parametrize(("listing_gap", "recipe_gap"), [(30, 0), (30, 2), (10, 0), (100, 0), (0, 5)])
def test_a_live_pace_settles_near_the_host_s_limit(
    new_pace, clock, listing_gap, recipe_gap, block, refuses_the_next
):
    gaps = {True: listing_gap, False: recipe_gap}

    refused, seconds = simulate(new_pace(delay=1), clock, gaps, block, refuses_the_next)

    assert refused < 0.005
    assert seconds < 2 * max(listing_gap, 6 * recipe_gap)


def test_a_single_refusal_is_soon_forgotten(new_pace, clock):
    pace = new_pace(delay=1)
    pace.note_too_many_requests(Turn(clock.now, is_listing=True, follows_listing=False), retry_after=0)

    simulate(pace, clock, {True: 0, False: 0}, block=0, listings=300)

    assert new_pace().listings.delay == 0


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
