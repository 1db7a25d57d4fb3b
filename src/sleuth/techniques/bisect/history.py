"""History as lines of first parents. A merge stands for the commits that it brought, until the search goes into it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sleuth.trials.scratch.store import Store

_DOUBT_IN_GOOD = 0.03
"""The weight of "it failed at the start already", as a share of all the commits after it."""


@dataclass(frozen=True, slots=True)
class Line:
    """Oldest first. The last commit is known to be bad, and the first is hoped to be good."""

    commits: tuple[str, ...]
    weights: tuple[float, ...]
    """How likely each is to be the first bad one, before any run."""


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._parents: dict[str, tuple[str, ...]] = {}

    def between(self, goods: Sequence[str], bad: str) -> Line | None:
        """None if a good commit already holds `bad`."""
        members = set(self.commits(goods, bad))
        if not members:
            return None
        chain = [bad]
        while chain[-1] in members and self._parents[chain[-1]]:
            chain.append(self._parents[chain[-1]][0])
        chain.reverse()
        sizes = [self._take(each, members) for each in chain][1:]
        return Line(tuple(chain), (max(_DOUBT_IN_GOOD * sum(sizes), 0.5), *sizes))

    def back_from(self, bad: str, steps: int) -> Line:
        """Recent commits weigh more, and all that came before the line twice as much as its older half."""
        chain = self._list("--first-parent", f"--max-count={steps + 1}", bad)[::-1]
        weights = [1 / (len(chain) - at + 3) for at in range(1, len(chain))]
        return Line(tuple(chain), (2 * sum(weights[: (len(weights) + 1) // 2]) or 1, *weights))

    def commits(self, goods: Sequence[str], bad: str) -> list[str]:
        """Those that `bad` holds and no good one does, oldest first."""
        return self._list("--topo-order", "--reverse", bad, *(f"^{each}" for each in goods))

    def middle(self, goods: Sequence[str], bad: str) -> str | None:
        """The commit that best halves those between. None if there is no merge among them."""
        between = self.commits(goods, bad)
        if len(between) < 2 or all(len(self._parents[each]) < 2 for each in between):
            return None
        middle = self._store.text("rev-list", "--bisect", bad, *(f"^{each}" for each in goods), "--")
        return between[0] if middle == bad else middle

    def touching(self, paths: Sequence[str], after: str, bad: str) -> list[str]:
        """The commits from `after` to `bad`, both left out, that change one of these files. Oldest first."""
        options = ("rev-list", "--topo-order", "--reverse", "--ancestry-path")
        return [each for each in self._store.text(*options, f"{after}..{bad}", "--", *paths).split() if each != bad]

    def is_on_the_way(self, good: str, bad: str) -> bool:
        """Whether first parents lead from `bad` to `good`."""
        line = self.between([good], bad)
        return line is not None and line.commits[0] == good

    def parents(self, commit: str) -> tuple[str, ...]:
        """A shallow clone's oldest commit has none."""
        if commit not in self._parents:
            self._list("--max-count=1", commit)
        return self._parents[commit]

    def is_cut_off(self, commit: str) -> bool:
        """Whether it has parents that this shallow clone lacks."""
        header = self._store.text("cat-file", "commit", commit).partition("\n\n")[0]
        return not self.parents(commit) and "\nparent " in header

    def _list(self, *arguments: str) -> list[str]:
        rows = [row.split() for row in self._store.text("rev-list", "--parents", *arguments, "--").splitlines()]
        self._parents |= {commit: tuple(parents) for commit, *parents in rows}
        return [row[0] for row in rows]

    def _take(self, commit: str, members: set[str]) -> int:
        """Takes the commit and its ancestors out of `members`, and counts them."""
        before, waiting = len(members), [commit]
        while waiting:
            if (each := waiting.pop()) in members:
                members.remove(each)
                waiting += self._parents[each]
        return before - len(members)
