"""One file a check: a case and its paths in, an outcome per path out."""
