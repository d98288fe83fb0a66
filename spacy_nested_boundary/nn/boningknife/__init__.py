"""Jiang et al., "BoningKnife: Joint Entity Mention Detection and Typing for Nested NER"."""

from .head import BoningKnifeHead
from .settings import BoningKnifeSettings

__all__ = ["BoningKnifeHead", "BoningKnifeSettings"]
