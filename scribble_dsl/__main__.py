"""`python -m scribble_dsl`."""

import sys

from scribble_dsl.cli import console

sys.exit(console())
