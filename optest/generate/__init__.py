"""The calls that optest makes up from a specification, for the suite and for the fuzzer."""
