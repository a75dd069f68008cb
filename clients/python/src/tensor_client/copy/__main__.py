"""`python -m tensor_client.copy` is tensor-copy."""

import sys

from tensor_client.copy import main

sys.exit(main())
