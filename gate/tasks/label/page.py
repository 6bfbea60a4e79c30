"""An assignment as one HTML file that works offline."""

import json
from itertools import chain

from markupsafe import Markup

from gate.project.hashes import digests
from gate.report import plain
from gate.support.display import directed_lines
from gate.support.templating import script_hash, templates
from gate.tasks.label.assignment import Assignment
from gate.tasks.label.words import words


def as_page(assignment: Assignment, language: str | None, project: str) -> bytes:
    """`project` identifies the repository. The page holds only a hash of it."""
    content = plain(assignment)
    for task in content["tasks"]:
        for entry in chain(task["turns"], task["fields"], *task["asked"].values()):
            entry[1] = directed_lines(entry[1], task["locale"])
    for scheme in content["dimensions"]:
        scheme["guide"] = directed_lines(scheme["guide"])
    # Browsers may give all local files one store, so each rater and project has its own keys.
    store = f"calibration-gate:{digests([project, assignment.rater, assignment.rulings])[0][:20]}"
    data = {**content, "store": store, "language": language, "words": words()}
    environment = templates("gate.tasks.label", autoescape=True)
    script = environment.get_template("page.js").render()
    page = environment.get_template("page.html").render(
        # With no `<` in it, no case can end the element that holds it.
        data=Markup(json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")),
        words=words(),
        script=Markup(script),
        script_hash=script_hash(script),
    )
    return page.encode(errors="replace")
