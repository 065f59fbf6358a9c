"""Is this regression model any good?"""

from anygood.errors import InputError

__all__ = ["InputError"]
