"""The Temperon in hardware: the parts of a cell, a network of cells, and the turtle.

Read `cell` first, which is one whole cell. The docstrings here use these words.

- A *source* is a cell or a sense. It is *active* if it is on at the start of a step.
- A source that has been active often is *marked*, and then the weights from it change.
- A *lane* is the logic for one cell. With fewer lanes than cells, the lanes serve one *group* of cells after
  another.
- A *row* of the weight RAM holds the weights from one source to one group, one for each lane.
- A *visit* reads an active source's row, adds it to the sums, and writes it back if it has changed.
"""
