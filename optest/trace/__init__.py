"""`optest trace`: run a user's script, and judge the calls that it makes.

The script runs in a Python of its own, which `script.py` starts and reads from. There,
`startup/sitecustomize.py` waits for the import of Paddle, and then starts `inside.py`. That sends
each new call through `mailbox.py`. The judging is that of `observed/`.
"""
