"""Runs a trial's command while the recipe's service is up."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sleuth.process import Finished
from sleuth.trials.recipe import DEFAULT_TIMEOUT, PORT, Recipe
from sleuth.trials.runners.contract import Invocation, Served, Site
from sleuth.trials.service import coverage, streams
from sleuth.trials.service.address import Address, free_port
from sleuth.trials.service.service import Service

START_SECONDS = 120
"""How long a service may take to start, unless --timeout is given. Later, ten times as long as it first took."""
NEVER_RAN = 125

_LEAST_START_SECONDS = 30
_SENTRY_BATCH_SECONDS = 5.7
_ONLY_THE_COMMANDS = ("_SLEUTH_PLAN", "SLEUTH_NODE_PLAN", "NODE_V8_COVERAGE", "COVERAGE_FILE")
"""A runner's own plan. What else an invocation sets, such as a time zone under test, is meant for the service too."""


class Host:
    def __init__(self, recipe: Recipe, site: Site, stop: Callable[[], bool] | None) -> None:
        self._recipe, self._site, self._stop = recipe, site, stop
        self._patience = START_SECONDS if recipe.timeout == DEFAULT_TIMEOUT else recipe.timeout

    def around(
        self, invocation: Invocation, execute: Callable[[Invocation], Finished], measured: Path | None
    ) -> tuple[Finished, Served]:
        """With `measured`, the service's coverage goes into that folder."""
        recipe = self._recipe
        port = str(free_port()) if recipe.takes_a_port else PORT
        invocation = replace(
            invocation,
            command=tuple(word.replace(PORT, port) for word in invocation.command),
            env={**invocation.env, **({"PORT": port, "_SLEUTH_PORT": port} if recipe.takes_a_port else {})},
        )
        line, address = str(recipe.serve).replace(PORT, port), Address(recipe.ready_at.replace(PORT, port))
        env = {**self._site.env, **{k: v for k, v in invocation.env.items() if k not in _ONLY_THE_COMMANDS}}
        line = streams.kept_in(line, invocation.env)
        if measured:
            coverage.enter(measured, coverage.START)
            line, env = coverage.INJECTION.line(line), env | coverage.INJECTION.variables(env)
            env[coverage.VARIABLE] = str(measured)
        service, began = Service(address, self._stop), time.monotonic()
        with service.running(line, self._site.cwd, env):
            if obstacle := service.wait_until_ready(self._patience):
                return Finished(NEVER_RAN, b"", b""), service.served(obstacle)
            if recipe.timeout == DEFAULT_TIMEOUT and self._patience == START_SECONDS:
                self._patience = round(max(_LEAST_START_SECONDS, 10 * (time.monotonic() - began)))
            if measured:
                self._measure_a_good_request(address, measured)
            service.begin()
            finished = execute(invocation)
            served = service.served()
            if "SENTRY_DSN" in invocation.env and self._batches_in_node:
                service.linger(_SENTRY_BATCH_SECONDS)
            streams.end(invocation.env)
            if measured:
                coverage.enter(measured, coverage.END)
            return finished, replace(served, coverage=measured)

    @cached_property
    def _batches_in_node(self) -> bool:
        """Sentry's Node SDK sends logs and spans only on a timer, and not when the process is stopped."""
        repository = self._site.repository
        return any('"@sentry/' in repository.text(path) for path in repository.named("package.json"))

    def _measure_a_good_request(self, address: Address, folder: Path) -> None:
        """What every request runs, such as middleware, is less suspect. The failing request itself would clear all."""
        path = self._recipe.ready_at.partition("://")[2].partition("/")[2].strip("/")
        urls = [word.partition("://")[2].partition("/")[2] for word in self._recipe.command if "://" in word]
        if address.is_http and not any(each.partition("?")[0].strip("/") == path.partition("?")[0] for each in urls):
            coverage.enter(folder, coverage.READY)
            address.status()
        coverage.enter(folder, coverage.REQUEST)
