"""LILARTI's two-bus dither processor. Read docs/dither-processor.md first, and then `processor`.

The docstrings here use these words.

- A *lane* holds the connections that end on some of the neurons, and adds up their inputs. It keeps each sum
  in a *slot*.
- The *hub* is all the rest. It works on one neuron in each cycle, and that work is a *step*.
- A step passes through the stages of a pipeline, one a cycle. `golden.lilarti.program.Stage` names them. To
  say that a port belongs to stage `RETURN` means that it carries the value for whichever step is now in that
  stage.
- The hub *calls* a lane to get a neuron's sum, and sends it a *note* to give it a neuron's error or gain.
- A sum *closes* when its last term has been added.
- A *demand* is a weight times the error of the neuron that it feeds.
- A neuron is *silent* if its output is 0.
"""
