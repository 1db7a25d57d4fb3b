"""PHPUnit."""

import re

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.rerun.selection import Selection, file_of, literal, nearest, relative

_MANIFESTS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", "composer.json")
_INSTALLED = "vendor/bin/phpunit"
_NAME = re.compile(r'::(\w++)( with data set (?:#\d++|".*"))?')


def phpunit(failure: Failure, repository: Repository) -> Selection | None:
    path, named = file_of(failure, repository), _NAME.search(failure.test or "")
    if not path or not named:
        return None
    folder = nearest(path, repository, *_MANIFESTS) or ""
    program = _INSTALLED if (repository.root / folder / _INSTALLED).is_file() else "phpunit"
    end = f"{literal(named[2])}$" if named[2] else r"\b"
    return Selection((program, f"--filter=/::{named[1]}{end}/", relative(path, folder)), folder)
