"""Fitting a network to a data set, with the same layers that a trace runs."""
