"""The parts of the workbench that a lesson or a link can name."""

import json
import re

from .paths import STATIC, TEMPLATES

_MARKED = re.compile(
    r'data-(?:part|panel|setting)="([\w.-]+)"|field\.(?:number|choice|list|switch)\("([\w.]+)"'
)

# These are read from the page's own files, so that a new control needs no second entry here.
PARTS = list(
    dict.fromkeys(
        "".join(groups)
        for name in ("workbench.html", "parts/gallery.html", "parts/controls.html", "parts/shapes.html")
        for groups in _MARKED.findall((TEMPLATES / name).read_text("utf-8"))
    )
)

_SCRIPTS = STATIC / "js"
_DEFAULT_VIEW = (
    (_SCRIPTS / "store.js").read_text("utf-8").partition("DEFAULT_VIEW = {")[2].partition("\n};")[0]
)
VIEW_KEYS = re.findall(r"^  (\w+):", _DEFAULT_VIEW, re.MULTILINE)
USUAL_VIEW = {
    key: json.loads(value)
    for key, value in re.findall(r'^  (\w+): ("\w*"|true|false|-?\d+),', _DEFAULT_VIEW, re.MULTILINE)
}

# For each question, the names of its controls.
OPTIONS: dict[str, list[str]] = {
    source.partition('"')[0]: re.findall(
        r'slot\.(?:toggle|choice|slider|whole|list|text|pick)\(\s*"(\w+)"', source
    )
    for path in sorted((_SCRIPTS / "tools").glob("*.js"))
    for source in path.read_text("utf-8").split('\n  id: "')[1:]
}
