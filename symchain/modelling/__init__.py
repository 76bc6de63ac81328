"""What every model shares: its region, `subs`, `numeric`, and the marking of its queries."""

from symchain.modelling.model import Model, heavy_query, query
from symchain.modelling.specified import Specified

__all__ = ["Model", "Specified", "heavy_query", "query"]
