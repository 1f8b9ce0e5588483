#!/bin/sh
# Usage: sanitize.sh GPU_DEVICE_TESTS
# Runs the tests of odd sizes and layouts under compute-sanitizer. With the pool off, each array is
# an allocation of its own, so a step past its end is seen.
set -eu
if ! command -v compute-sanitizer >/dev/null; then
  echo "Skipped: compute-sanitizer is not on the PATH"
  exit 77
fi
tests='Seeds/*/0:Seeds/*/1:Clusters.*OffTheWarpWidth:Clusters.MoreClusters*:Clusters.Centroids*'
for tool in memcheck racecheck; do
  COFACTOR_GPU_POOL=off compute-sanitizer --tool "$tool" --error-exitcode 1 "$1" \
    --gtest_filter="$tests" --gtest_brief=1
done
