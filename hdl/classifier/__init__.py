"""The classifier core, which is a dither processor behind a front end that feeds it raw samples.

  samples --> framer --> coder ==== sensors ====> dither processor
                |                                  ^     |
                +--- tickets ---> conductor -------+     | outputs
                                      |                  v
  answers <---------------------------+<------------- chooser

The docstrings here use these words.

- A *beat* is one transfer on a stream, and a *packet* is the beats up to one with `last` set.
- A *sample* is a packet with a word for each input of the net.
- A *row* is the sensors whose outputs are worked out in one cycle. One beat may feed several rows.
- A *question* is one thing that the net names, with its own classes. Most nets have one.
- A *ticket* tells the conductor that a packet has ended, and whether it was faulty.
- A *dump* is a packet with all that the core has learned.
"""
