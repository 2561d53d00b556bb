"""A model in the terms of Keras and PyTorch: its layers, its arrays, and a program that runs it."""
