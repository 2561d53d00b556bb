"""Lessons: YAML files whose figures are computed from runs. docs/teaching.md has the format."""
