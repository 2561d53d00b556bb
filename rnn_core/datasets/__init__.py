"""Examples to train on: read from a person's file, or built in."""
