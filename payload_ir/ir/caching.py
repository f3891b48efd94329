"""`cached_property` as Python 3.12 has it.

In 3.11 all objects of a class share one lock. Threads on separate modules would wait for each other, and for ever if an
interrupt left it held.
"""

import functools
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance, owner=None):
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))


__all__ = ["cached_property"]
