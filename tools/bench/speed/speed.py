"""Times the programs beside LuaJIT and Factor. Usage: speed.py COFACTOR [PROGRAM...]

Set FACTOR to a Factor binary to measure it; otherwise its times are estimated from factor.tsv.
"""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

RUNS = 5
HERE = Path(__file__).parent


