"""The classifier core: a front end that turns a dither processor into something that names raw samples.

samples --> framer --> coder ==== sensors ====> dither processor
              |                                  ^     |
              +--- tickets ---> conductor -------+     | outputs
                                    |                  v
answers <---------------------------+<------------- chooser
"""
