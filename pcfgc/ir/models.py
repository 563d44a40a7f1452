"""What a model adds to the small grammar that prunes its search."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen
from numpy.typing import NDArray


@frozen(eq=False)
class ModelData:
    """Plain data, so that a stored model runs no code."""

    kind: str
    """The name of the `Model` that reads it."""
    settings: Mapping[str, Any]
    """Anything that JSON can hold."""
    arrays: Mapping[str, NDArray[Any]]
    """Arrays of integers, floats or bytes, of any shape."""
