from tests.support.quality import published, published_original
from tests.support.real_samples import real, real_home

__all__ = ["published", "published_original", "real", "real_home"]
