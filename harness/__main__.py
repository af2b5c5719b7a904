import os
import sys


def main() -> None:
    # The working folder goes last: it may hold plug-ins, but its own metrics.py must not replace ours.
    here = os.getcwd()
    if os.path.dirname(os.path.dirname(os.path.abspath(__file__))) != here:
        sys.path[:] = [*(entry for entry in sys.path if entry not in ("", here)), here]
        os.environ["PYTHONSAFEPATH"] = "1"  # the same for a launcher's workers

    from harness.cli import dispatch

    sys.exit(dispatch(sys.argv[1:]))


if __name__ == "__main__":
    main()
