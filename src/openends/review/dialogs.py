"""The forms that change a codebook, and previews of what they would do."""

from __future__ import annotations

from flask import Blueprint, request

from openends.review.context import lines, question, study
from openends.review.pages import by_net, page

routes = Blueprint("dialogs", __name__)

PREVIEWED = 12


@routes.get("/dialog/<any(add, edit, join, merge, split, net):name>")
def dialog(name: str) -> str:
    codebook, query = study().codebook(question()), request.args
    return page(
        f"dialogs/{name}.html",
        codebook=codebook,
        nets=[net for net in by_net(codebook) if net],
        counts=study().counts(question()),
        code=None if name in ("add", "net") else codebook.find(int(query["code"])),
    )


@routes.get("/preview/add")
def preview_add() -> str:
    query = request.args
    label, examples = query["label"].strip(), lines(query["examples"])
    preview = None
    if label:
        preview = study().preview_code(question(), label, examples=examples, limit=PREVIEWED)
    return page("dialogs/add-preview.html", preview=preview)


@routes.get("/preview/split")
def preview_split() -> str:
    code, number = int(request.args["code"]), int(request.args["parts"])
    parts = study().preview_split(question(), code, number, limit=PREVIEWED)
    return page("dialogs/split-preview.html", parts=parts)
