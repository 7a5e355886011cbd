# The tests of pragmas.
