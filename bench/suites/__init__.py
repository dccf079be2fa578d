"""Each module is a suite: its docstring is the table heading, and CASES maps names to cases."""
