"""`python -m tensor_client.model` is tensor-model."""

import sys

from tensor_client.model import main

sys.exit(main())
