"""Rows that belong together although no option says so."""

from dataclasses import dataclass, replace

from anygood.roles import Roles


@dataclass(frozen=True)
class Relations:
    # A date along which errors are alike, and a label within which they are.
    time: str | None = None
    label: str | None = None
    # Whether that label names a case, which will be new in use, and not a category.
    label_is_key: bool = False
    # The labels that tell apart the rows of one time.
    series: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.time or self.label or self.series)

    def applied_to(self, roles: Roles) -> Roles:
        return replace(
            roles,
            time=(self.time,) if self.time else roles.time,
            group=self.series or roles.group,
            related=self.label,
            features=tuple(name for name in roles.features if not (name == self.label and self.label_is_key)),
        )
