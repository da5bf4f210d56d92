"""Run a case on each path, and judge the results. `run.py` is the way in."""
