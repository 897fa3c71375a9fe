"""The Python models of the Temperon and its turtle, which the thesis calls the TurtleMouse.

Read `spec` first, which is one step in plain Python, and then `rules`. `fast` gives the same results quickly,
and `cycles` gives the hardware's state in every clock cycle.
"""
