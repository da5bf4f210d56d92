"""`optest replay`: judge the calls that lines in PaddleAPITest's format stand for.

`lines.py` reads a line as data. `running.py` calls its public function in a sandbox, and records
the operators beneath it. `source.py` hands those to a session, and counts the lines.
"""
