"""What every change shares. Each is one call of `Study`, and so one step to undo."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from flask import Blueprint, request

from openends.review.context import desk, question, study

routes = Blueprint("changes", __name__)

Json = dict[str, Any]


@dataclass(frozen=True)
class Done:
    message: str
    place: Json = field(default_factory=dict)
    """What the page should list now."""
    elsewhere: str = ""
    """The question that changed, if it is not the page's."""


Action = Callable[[], Done | str]


def change(blueprint: Blueprint) -> Callable[[Action], Action]:
    """Serve the function as `change/its-name`."""

    def register(action: Action) -> Action:
        name = action.__name__.replace("_", "-")
        blueprint.add_url_rule(f"/change/{name}", name, lambda: _reply(action), methods=["POST"])
        return action

    return register


def _reply(action: Action) -> Json:
    waves, codes = study().waves, _codes()
    done = action()
    desk().learner.attend(question())
    done = Done(done) if isinstance(done, str) else done
    gone = {"rewave": study().waves != waves, "relist": _codes() != codes}
    return asdict(done) | gone | {"state": state()}


def _codes() -> object:
    """What a list depends on: which codes there are and, if one heads it, what they say."""
    codebook = study().codebook(question())
    titled = "code" in request.args or "net" in request.args
    return codebook if titled else set(codebook.numbers)


@routes.get("/state")
def state() -> Json:
    """What a tab needs to notice changes, its own and others'."""
    current, learner = study(), desk().learner
    revision, steps = current.revision, current.history()
    done, undone = [s for s in steps[1:] if not s.undone], [s for s in steps if s.undone]
    return {
        "revision": revision,
        "undo": done[-1] if done else None,
        "redo": undone[0] if undone else None,
        "doing": learner.doing,
        "problem": learner.problem,
    }


@change(routes)
def undo() -> str:
    return f"Undone: {study().undo()}"


@change(routes)
def redo() -> str:
    return f"Redone: {study().redo()}"
