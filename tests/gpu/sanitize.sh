#!/bin/sh
# Usage: sanitize.sh GPU_DEVICE_TESTS
# Runs the tests of odd sizes and layouts under compute-sanitizer. With the pool off, each array is
# an allocation of its own, so a step past its end is seen.
set -eu
if ! command -v compute-sanitizer >/dev/null; then
  echo "Skipped: compute-sanitizer is not on the PATH"
  exit 77
fi
device_tests=$1
check() {
  COFACTOR_GPU_POOL=off compute-sanitizer --tool "$1" --error-exitcode 1 "$device_tests" \
    --gtest_filter="$2" --gtest_brief=1
}
small='Seeds/*/0:Seeds/*/1:Clusters.*OffTheWarpWidth:Clusters.MoreClusters*:Clusters.Centroids*'
# racecheck is too slow for these.
larger='Clusters.*ManyTiles:Clusters.*MostFeatures:Elements.Transposed*:Elements.Contiguous*'
check memcheck "$small:$larger"
check racecheck "$small"
