"""One module per command, each with a `main(arguments)`.

The command line and a launcher's workers all import this first, so it puts the import path in order.
The working folder goes last: it may hold plug-ins, but its own metrics.py must not replace ours.
"""

import os
import sys
from pathlib import Path

if Path(__file__).resolve().parents[2] != Path.cwd():
    sys.path[:] = [*(entry for entry in sys.path if entry not in ("", os.getcwd())), os.getcwd()]
