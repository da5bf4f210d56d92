"""Judge the calls of a user's model, script or file: the core of `model`, `trace` and `replay`.

A source yields the values of `stream.py`, and a `Session` does the rest:

    with open_session(options, paths=["eager"]) as session:  # see `cli/observed.py`
        session.judge(my_stream())
    return conclude(session)

The session keeps the distinct calls, and hands them to `workers.py`. There `judging.py` checks
each, at the sizes of `smaller.py` if it is too large. `results/findings.py` groups what went
wrong, and `scripts.py` writes a script for each finding.

The workers are forks. So a source must run Paddle's kernels in a sandbox, and never in the
command's own process.
"""
