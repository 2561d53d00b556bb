"""The map of the states: where a network keeps what it remembers. See docs/states.md.

visits.py        the states that a lane passes through in one run
cloud.py         those of the model's other examples, which stay the same while one types
plane.py         the two directions along which they are drawn
view.py          one state, with its cloud and its plane
step.py          one step of the cell, as a function from a state to the next
mapping.py       all of that as one answer: the cloud, the path and the flow
fixed_points.py  the states that a step leaves where they are
descent.py       how they are found
population.py    which units move together, and how the gates are used
probe.py         what a weighted sum can read from the state
"""
