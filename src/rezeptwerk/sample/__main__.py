"""Serves the sample's portals on loopback until Ctrl-C, so that `crawl` can be tried without a real site."""

import signal
import sys
from contextlib import suppress

from rezeptwerk.sample.server import serve_sample

with serve_sample() as base_urls, suppress(KeyboardInterrupt):
    sys.stdout.writelines(f"{portal:<14}{url}\n" for portal, url in base_urls.items())
    sys.stdout.flush()
    signal.pause()
