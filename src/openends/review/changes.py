"""Every change that the page can make. Each is one call of `Study`, and so one step to undo."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, abort, request

from openends.coding.codebook import Code
from openends.report.render import plural
from openends.review.context import conditions, learner, lines, question, study
from openends.survey.store.standins import StandIns

routes = Blueprint("changes", __name__)

Json = dict[str, Any]


@routes.get("/state")
def state() -> Json:
    """What a tab needs to notice changes, its own and others'."""
    current = study()
    return {
        "revision": current.revision,
        "step": max((step.number for step in current.history() if not step.undone), default=0),
        "undo": current.next_undo,
        "redo": current.next_redo,
        "doing": learner().doing,
        "problem": learner().problem,
    }


@routes.post("/change/<action>")
def change(action: str) -> Json:
    """Replies with a sentence for the analyst, and with what the page should list now."""
    form, before = request.get_json(), study().codebook(question())
    outcome, after = _apply(action, form), study().codebook(question())
    learner().attend(question())
    place: Json | None = None
    if isinstance(outcome, Code):
        place, outcome = {"code": outcome.number}, study().next_undo or ""
    elif action == "rename-net" and request.args.get("net") == form["net"]:
        place = {"net": form["name"]}
    titled = "code" in request.args or "net" in request.args
    relist = before != after if titled else set(before.numbers) != set(after.numbers)
    return {"message": outcome, "place": place, "relist": relist, "state": state()}


def _apply(action: str, form: Json) -> str | Code:
    current, asked = study(), question()
    code, codes = int(form.get("code", 0)), _numbers(form.get("codes", []))
    match action:
        case "decide":
            return _decide(form)
        case "undo":
            return f"Undone: {current.undo()}"
        case "redo":
            return f"Redone: {current.redo()}"
        case "rename":
            return current.rename(asked, code, form["name"])
        case "edit":
            details = {name: form[name] for name in ("label", "net", "description")}
            return current.change(asked, code, **details)
        case "rename-net":
            return current.rename_net(asked, form["net"], form["name"])
        case "group":
            return current.set_net(asked, codes, form["net"])
        case "delete":
            return current.delete(asked, code)
        case "merge":
            return current.merge(asked, code, *codes, label=form.get("label"))
        case "split":
            return current.split(asked, code, int(form["parts"]), form.get("labels"))[0]
        case "add":
            examples = lines(form["examples"])
            return current.add_code(asked, form["label"], examples=examples, net=form["net"])
        case "propose":
            current.propose(asked)
            return f"Found {plural(len(current.proposals(asked)), 'new theme')}"
        case "accept":
            return current.accept(asked, form["label"])
        case "dismiss":
            return current.dismiss(asked, form["label"])
        case "prefer":
            current.prefer(**{form["name"]: form["value"]})
            return "The report is updated"
    return abort(404)


def _numbers(value: str | list[str]) -> list[int]:
    return [int(number) for number in ([value] if isinstance(value, str) else value)]


def _decide(form: Json) -> str:
    """A decision builds on the codes that the page showed, whatever the coder has learned since.

    Only a change to all that a filter finds, which nobody has seen, starts from the current ones.
    """
    current, asked, shown = study(), question(), form["shown"]
    add, remove = ([form[name]] if name in form else [] for name in ("add", "remove"))
    ids = current.select(asked, **conditions()) if form["everything"] else [r["id"] for r in shown]
    if form.get("clear"):
        return current.clear(asked, ids)
    if form["everything"]:
        return current.decide(asked, ids, add=add, remove=remove, status=form.get("status"))
    codebook = current.codebook(asked)
    remove += StandIns.of(codebook).ousted(add)

    def verdict(row: Json) -> list[int] | str:
        heirs = map(codebook.heir, row["codes"] + add)
        codes = [number for number in heirs if number is not None and number not in remove]
        return form.get("status") or codes or ("other" if row["codes"] else row["status"])

    sampled = [row["id"] for row in shown if row["sampled"]]
    return current.decide_each(asked, {row["id"]: verdict(row) for row in shown}, sampled=sampled)
