"""Loads a library from memory under CUPTI's name, as the tracer loads CUPTI, and calls it."""

import ctypes
import os
import sys
from pathlib import Path

memory = os.memfd_create("libcupti.so.13")
os.write(memory, Path(sys.argv[1]).read_bytes())
library = ctypes.CDLL(f"/proc/self/fd/./{memory}")
os.close(memory)
sys.exit(library.set_up_sampling())
