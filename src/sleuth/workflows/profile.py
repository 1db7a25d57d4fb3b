"""`profile`: the functions that take a command's time or memory, and what got slower since a good version."""

from sleuth.codebase.repository import Repository
from sleuth.techniques.profile.model import Profile, ProfileOptions
from sleuth.techniques.profile.technique import find_hot_code
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe


def profile(recipe: Recipe, repository: Repository, conditions: Conditions, options: ProfileOptions) -> Profile:
    with Lab.opened(repository, conditions) as lab:
        return find_hot_code(lab, recipe, options)
