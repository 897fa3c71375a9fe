"""The models of the classifier core, a dither processor that powers up trained and classifies raw samples.

`hdl.classifier` explains the words that are used here.
"""
