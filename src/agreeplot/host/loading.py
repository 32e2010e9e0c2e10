"""Import plugins' code once each, however it fails and whatever it calls on the way."""

import sys
import warnings
from collections.abc import Callable, Iterable
from threading import RLock
from traceback import walk_stack
from typing import Generic, NamedTuple, TypeVar

from agreeplot.errors import AgreeplotWarning

Loaded = TypeVar("Loaded")

# Other threads wait for a whole result. A plugin may ask for one while it loads.
_LOCK = RLock()
_running: list[str] = []
_untold: list[str] = []


class Task(NamedTuple, Generic[Loaded]):
    """Something to load: what a message calls it, who provides it, and the modules it needs."""

    title: str
    provider: str
    modules: tuple[str, ...]
    load: Callable[[], Loaded]


class Loader(Generic[Loaded]):
    """Runs each task once. One that fails is left out, with one warning."""

    def __init__(self, tasks: Iterable[Task[Loaded]]) -> None:
        self._waiting = dict(enumerate(tasks))
        self._loaded: dict[int, Loaded] = {}
        self.failures: dict[str, str] = {}
        """Why each task that failed did so, by its title."""

    def results(self) -> list[Loaded]:
        """What has loaded, in the tasks' order."""
        with _LOCK:
            while (place := self._next()) is not None:
                self._run(place)
            # Only now, and never inside a plugin: a filter may turn the warning into an error.
            while _untold and not _running:
                warnings.warn(_untold.pop(0), AgreeplotWarning, stacklevel=2)
            return [self._loaded[place] for place in sorted(self._loaded)]

    def _next(self) -> int | None:
        """A module that calls agreeplot as it is imported is only half there, so its task waits."""
        ready = (place for place, task in self._waiting.items() if not _importing(task.modules))
        return next(ready, None)

    def _run(self, place: int) -> None:
        task = self._waiting.pop(place)
        _running.append(task.title)
        try:
            self._loaded[place] = task.load()
        except (Exception, SystemExit) as error:
            reason = f"{task.title} is left out ({type(error).__name__}: {error})."
            self.failures[task.title] = reason
            _untold.append(f"{reason} Upgrade or uninstall {task.provider}.")
        except BaseException:  # An interrupt is no fault of the plugin's, so it gets another turn.
            self._waiting[place] = task
            raise
        finally:
            _running.pop()


def _importing(modules: tuple[str, ...]) -> bool:
    """Whether this call comes from the import of any of these modules, or of their packages."""
    frames = (frame for frame, _ in walk_stack(sys._getframe()))
    names = [f.f_globals.get("__name__") for f in frames if f.f_code.co_name == "<module>"]
    return any(f"{module}.".startswith(f"{name}.") for module in modules for name in names)
