"""Defines the exceptions that say why a request was not sent. Scrapy hands them to the errback."""

from scrapy.exceptions import IgnoreRequest


class NotAllowed(IgnoreRequest):
    """The site's rules, or ours, forbid this URL."""


class HostUnavailable(IgnoreRequest):
    """Nothing may be asked of this host for now."""


class Reserved(NotAllowed):
    """The site has reserved this URL against text and data mining, or the training of models."""
