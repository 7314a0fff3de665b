"""The base class of all groups of settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A group of settings. It refuses unknown keys, and a field's docstring is its documentation."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)
