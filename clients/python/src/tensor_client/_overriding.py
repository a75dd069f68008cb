"""Teaching a framework's own array type about tensors.

Django and SQLAlchemy both count on the driver to split a SQL array, and psycopg splits only those
whose OID it has been told. That differs between databases, and does not exist before the migration
that creates the extension. Neither framework lets an item's type step in, so we wrap their methods.
"""

import functools
from collections.abc import Callable
from typing import Any

Method = Callable[..., Any]


def override(cls: type, when: Callable[[Any], object]) -> Callable[[Method], Method]:
    """Replaces the method of the same name, only for the instances that `when` accepts.

    The replacement gets the original method, bound, after the instance.
    """

    def install(replacement: Method) -> Method:
        original = getattr(cls, replacement.__name__)

        @functools.wraps(original)
        def method(self: Any, *arguments: Any, **options: Any) -> Any:
            if when(self):
                return replacement(self, original.__get__(self), *arguments, **options)
            return original(self, *arguments, **options)

        setattr(cls, replacement.__name__, method)
        return replacement

    return install
