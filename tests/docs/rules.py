"""Every way in which an example is not simply run as it is written.

A pattern is searched for in a line of an `sh` block, or in the whole of any other block.
"""

NOT_RUN = {
    r"^(pip|make) ": "it changes the installation",
    r"^aplysia flash ": "it needs a physical board",
    r"^dask | --scheduler ": "it needs a cluster; tests/sim/test_executor.py starts one",
    r"idx3-ubyte|--width 4": "it needs MNIST, which does not come with aplysia",
    r"^aplysia bench": "it measures for minutes",
    r"^aplysia regress(?! --list| --verilog mine +#)": "it builds a pool of designs, as the sign-off does",
    r"^python -m aplysia\.": "it rewrites files of the checkout",
    r"^\.\. automodule": "Sphinx runs it, in `make docs`",
    r"^--- ": "tests/sim/regress/test_guide.py makes these edits",
    r"^import gymnasium": "tests/lab/temperon/test_environment.py runs it, and checks its result",
    r"\"sparse\.dat\"": "tests/lab/lilarti/test_inspect.py runs it, and checks its result",
    r"BOARD = |--board \S+\.py": "tests/app/test_build.py saves this board, and uses it",
}
"""The command line's parser still has to accept such a line."""

SIGNOFF_ONLY = {
    r"^aplysia build ": "routing takes minutes, until `make signoff-boards` has put it in the cache",
    r"^aplysia regress --verilog": "it builds and runs a regression",
    r"^aplysia doctor": "tests/app/test_turtle.py runs it",
    r"^aplysia reproduce \w": "tests/lab/experiments/ runs every experiment",
    r"^verilator |open_engine\(\"verilator": "it compiles C++",
    r"/dev/tty|sim://": "a simulated board is a build of its own",
}

ALWAYS = {
    r"/dev/tty\w+": "sim://",
    r"^(aplysia reproduce \w[\w-]*)": r"\1 --small",
}
"""Replacements: a simulated board for a physical one, and an experiment's short form for its full one."""

QUICK = {
    r"^(aplysia evolve .*)": r"\1 --population 4 --generations 1 --epochs 2 --workers 1",
    r"(engine[ =]\"?)verilator": r"\1golden",
    r"^(aplysia turtle)(?!.*--engine)": r"\1 --engine golden",
}
"""Replacements in `make test` alone. The model gives the same bits as Verilator, and needs no build."""
