# The reading of pragmas.
