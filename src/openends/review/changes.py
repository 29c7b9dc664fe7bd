"""What every change shares. Each is one call of `Study`, and so one step to undo."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from flask import Blueprint, request

from openends.review.context import desk, question, study
from openends.survey import Study
from openends.survey.store.records import HistoryStep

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
    titled = request.args.keys() & {"code", "net", "status"}
    return codebook if titled else set(codebook.numbers)


@routes.get("/state")
def state() -> Json:
    """What a tab needs to notice changes, its own and others'."""
    current, learner = study(), desk().learner
    return {
        "revision": current.revision,
        "undo": current.next_step(),
        "redo": current.next_step(redo=True),
        "doing": learner.doing,
        "problem": learner.problem,
    }


def noted(changed: Study, message: str) -> str:
    """What an edit did, with all that the person should know about it."""
    return " ".join([f"{message}.", *changed.notes])


def last_step() -> str:
    return study().next_undo or ""


@change(routes)
def undo() -> Done:
    step = study().next_step()
    return _stepped(f"Undone: {study().undo(request.form.get('revision', type=int))}", step)


@change(routes)
def redo() -> Done:
    step = study().next_step(redo=True)
    return _stepped(f"Redone: {study().redo(request.form.get('revision', type=int))}", step)


def _stepped(message: str, step: HistoryStep | None) -> Done:
    about = step and step.question
    return Done(message, elsewhere=about if about and about != question() else "")
