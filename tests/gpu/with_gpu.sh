#!/bin/sh
# Usage: with_gpu.sh COFACTOR COMMAND...
# Runs the command if there is a GPU, and otherwise exits as a skipped test does.
set -eu
found=$("$1" -e='USING: gpu prettyprint ; gpu? .')
shift
if [ "$found" = f ]; then
  echo "Skipped: there is no GPU"
  exit 77
fi
exec "$@"
