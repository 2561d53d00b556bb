"""The parts of the workbench that a lesson or a link can show or hide."""

import re

from app.paths import TEMPLATES

_MARKED = re.compile(r'data-(?:part|panel)="([\w-]+)"|field\.(?:number|choice|list|switch)\("([\w.]+)"')

# Read from the templates, so that a new control needs no second entry here.
PARTS = list(
    dict.fromkeys(
        "".join(groups)
        for name in ("workbench.html", "parts/controls.html", "parts/shapes.html")
        for groups in _MARKED.findall((TEMPLATES / name).read_text("utf-8"))
    )
)
