"""`python -m tumult` is the `tumult` command."""

import sys

from tumult.cli import main

sys.exit(main())
