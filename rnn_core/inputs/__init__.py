"""What a person brings for one model to read."""
