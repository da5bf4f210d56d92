"""A program that outlives a pytest without workers, to say where it died.

Its argument is the results file, and its input is one `Position` a line.
"""

import sys
from pathlib import Path

from optest.report.crash import Listener
from optest.report.text import printable
from optest.report.writing import write_lines


def main() -> None:
    listener = Listener()
    for line in sys.stdin.buffer:
        listener.hear(line)
    if crash := listener.crash():
        write_lines(Path(sys.argv[1]), "ab", crash.lines)
        advice = "With -n, a crash costs only its own test."
        print(printable(f"\noptest: CRASHED {crash.test}\n{crash}\n{advice}"), file=sys.stderr)


if __name__ == "__main__":
    main()
