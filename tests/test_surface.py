"""Programs and links that work today go on working."""

from scripts.public_surface import RECORD, surface


def test_nothing_leaves_the_public_surface_and_nothing_joins_it_unrecorded():
    recorded, present = set(RECORD.read_text("utf-8").splitlines()), surface()
    assert sorted(recorded - present) == [], "Somebody relies on these. Put them back."
    assert sorted(present - recorded) == [], (
        "If these are meant to be public: python -m scripts.public_surface"
    )
