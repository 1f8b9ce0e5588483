"""Checks k-means against scikit-learn from the same start, and .npy files against NumPy.

Usage: peers_test.py COFACTOR
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    from sklearn.cluster import KMeans
    from sklearn.datasets import load_digits
    from sklearn.metrics import pairwise_distances_argmin
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(77)

COFACTOR = sys.argv.pop(1)


def squared_distances(points, centroids, labels):
    return ((points.astype(np.float64) - centroids[labels]) ** 2).sum(1)


class Peers(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(1)

    def cluster(self, points, start, method, updates):
        np.save(self.folder / "points.npy", points)
        np.save(self.folder / "start.npy", start)
        script = Path(__file__).with_name("cluster.factor")
        subprocess.run([COFACTOR, script, self.folder, method, str(updates)], check=True)
        return np.load(self.folder / "centroids.npy"), np.load(self.folder / "labels.npy")

    def theirs(self, points, start, updates):
        model = KMeans(len(start), init=start.astype(np.float64), n_init=1, tol=0, max_iter=updates)
        return model.fit(points.astype(np.float64))

    def test_digits(self):
        points = load_digits().data.astype(np.float32)
        # The pixels are integers: without the noise, some points would start out tied.
        start = points[:10] + self.random.random((10, 64), np.float32)
        expected = self.theirs(points, start, 300)
        for method in ("lloyd", "yinyang"):
            centroids, labels = self.cluster(points, start, method, 300)
            self.assertEqual(labels.dtype, np.uint32)
            np.testing.assert_array_equal(labels, expected.labels_)
            np.testing.assert_allclose(centroids, expected.cluster_centers_, atol=1e-5)

    def test_large_random_data(self):
        # One tie that rounding breaks the other way moves a few more points at each later step.
        points = self.random.random((200_000, 32), np.float32)
        expected = self.theirs(points, points[:200], 10)
        centroids, labels = self.cluster(points, points[:200], "fastest", 10)
        agreeing = (labels == expected.labels_).mean()
        cost = squared_distances(points, centroids, labels).sum() / expected.inertia_
        print(f"{agreeing:.4%} of the labels agree, at {cost:.8f} of the cost")
        self.assertGreater(agreeing, 0.99)
        self.assertAlmostEqual(cost, 1, delta=1e-5)

    def test_assignments_differ_only_at_ties(self):
        points = self.random.random((100_000, 408), np.float32)
        start = points[:5000]
        expected = pairwise_distances_argmin(points.astype(np.float64), start.astype(np.float64))
        _, labels = self.cluster(points, start, "fastest", 0)
        print(f"{(labels != expected).sum()} of {len(points)} assignments differ from float64's")
        ours, best = (squared_distances(points, start, chosen) for chosen in (labels, expected))
        np.testing.assert_allclose(ours, best, rtol=1e-5)

    def test_npy_files_of_every_type(self):
        names = "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()
        arrays = {f"{n}.npy": np.arange(6).reshape(2, 3).T.astype(t) for n, t in enumerate(names)}
        for name, array in arrays.items():
            np.save(self.folder / name, array)
        flips = (f'"{name}" [ load-npy 0 greverse ] keep save-npy' for name in arrays)
        program = "USING: gpu.arrays kernel ; " + " ".join(flips)
        subprocess.run([Path(COFACTOR).resolve(), f"-e={program}"], cwd=self.folder, check=True)
        for name, array in arrays.items():
            np.testing.assert_array_equal(np.load(self.folder / name), array[::-1], strict=True)


if __name__ == "__main__":
    unittest.main()
