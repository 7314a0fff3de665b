"""Runs `rezeptwerk crawl` against a loopback portal, and kills it at a chosen request."""

import os
import signal
import subprocess
import sys
import time

from rezeptwerk.warehouse.home import Home
from tests.support.loopback_portal import LoopbackPortal
from tests.support.measuring import rezeptwerk


def run_crawl(portal: LoopbackPortal, home: Home, *arguments: str, kill_at: int | None = None) -> bool:
    """Its processes are killed once the portal's log is `kill_at` long. Returns whether they were."""
    command = rezeptwerk(home.root, "crawl", *arguments, "--base-url", portal.url)
    with subprocess.Popen(command, stdout=sys.__stderr__, start_new_session=True) as process:
        try:
            while process.poll() is None and (kill_at is None or len(portal.log) < kill_at):
                time.sleep(0.01)
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode > 0:
        raise SystemExit(f"The crawl failed with status {process.returncode}.")
    return process.returncode == -signal.SIGKILL
