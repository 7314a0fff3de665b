from tests.hostile_support import hostile
from tests.quality_support import published, published_original

__all__ = ["hostile", "published", "published_original"]
