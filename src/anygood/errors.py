"""The error that bad input raises, which never holds a password."""

import re

_IN_ADDRESS = re.compile(r"(://[^:/\s]*:).*@")
_AS_SETTING = re.compile(r"(?i)((?:password|pwd)\s*(?:=|%3D)\s*)(?:'[^']*'|\S+)")


def without_passwords(text: str) -> str:
    return _AS_SETTING.sub(r"\1***", _IN_ADDRESS.sub(r"\1***@", text))


class InputError(ValueError):
    """Input that cannot be judged. The message names the cause and the way out."""

    def __init__(self, message: str = "") -> None:
        super().__init__(without_passwords(message))
