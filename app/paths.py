"""Where the files are. The wheel mirrors the repository, so this holds in both."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STATIC = ROOT / "static"
TEMPLATES = ROOT / "templates"
BUILT_IN_MODELS = ROOT / "app" / "models"
