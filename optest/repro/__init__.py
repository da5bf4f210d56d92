"""`optest repro`: from a failure to a script that shows it without optest.

A results file holds no arrays, so the tests are run again. `rerun.py` starts pytest with
`capture.py` as a plugin, which writes drafts for each failure. `sweeps.py` first shrinks the item
of a sweep. `trial.py` runs the drafts, and keeps the first that shows the failure.
"""
