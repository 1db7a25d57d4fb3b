"""The technique as a whole."""

from sleuth.techniques.profile.comparison import Comparison
from sleuth.techniques.profile.model import Profile, ProfileOptions
from sleuth.techniques.profile.premises import refuse_other_languages
from sleuth.techniques.profile.single import profile_once
from sleuth.techniques.profile.speedscope import check_writable
from sleuth.techniques.report import finished
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe


def find_hot_code(lab: Lab, recipe: Recipe, options: ProfileOptions) -> Profile:
    refuse_other_languages(lab, recipe, options.measure)
    if options.output:
        check_writable(options.output, lab)
    if options.good is None:
        return finished(profile_once(lab, recipe, options), lab)
    return finished(Comparison(lab, recipe, options, options.good).report(), lab)
