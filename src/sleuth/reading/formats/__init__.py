"""Every format that Sleuth reads. Each family lists its own; within a role, the earlier one keeps a disputed line."""

from sleuth.reading.formats import dotnet, go, javascript, jvm, native, php, python, reports, ruby, rust, shell

_FAMILIES = (reports, python, go, rust, jvm, dotnet, php, ruby, javascript, native, shell)

FORMATS = tuple(sorted((each for family in _FAMILIES for each in family.FORMATS), key=lambda each: each.role))
