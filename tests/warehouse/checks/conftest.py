from tests.quality_support import published, published_original

__all__ = ["published", "published_original"]
