#pragma once

#include <memory>
#include <optional>
#include <unordered_set>

#include "gpu/kmeans/problem.hpp"

namespace cofactor::gpu::kmeans {

class TensorScreen;
class WeightedSeeding;
class Yinyang;

// The numbers of these three are those of the C API.
enum class Start { kPlusPlus, kRandom, kGiven };
// Every method gives the same result, bit for bit.
enum class Method { kFastest, kBruteForce, kTensorCores, kYinyang };
enum class Stage { kSeeding, kIterating, kDone };

struct Settings {
  std::int64_t clusters = 0;
  double tolerance = 0.01;  // Stops once a step reassigns at most this share of the points.
  double yinyang = 0.1;     // Groups for each cluster.
  Start start = Start::kPlusPlus;
  std::uint64_t seed = 0;
  Method method = Method::kFastest;
  std::optional<std::int64_t> max_updates = {};
};

// Of the work that has ended.
struct Progress {
  Stage stage = Stage::kSeeding;
  std::int64_t seeded = 0;
  std::int64_t steps = 0;
  std::int64_t reassigned = 0;  // This and the rest are of the latest step.
  Method method = Method::kBruteForce;
  std::int64_t groups = 0;
  double seconds = 0;
};

// Refuses what is out of range.
void check_settings(const Settings& settings, const Layout& points, const Layout* start);

// A run, in pieces so that the caller can do other things while the GPU works. A step updates the
// centroids, except the first, and assigns each point to its nearest.
class KMeans {
 public:
  // `start` holds the centroids for Start::kGiven.
  KMeans(Stream& stream, const Array& points, const Settings& settings,
         const Array* start = nullptr);
  ~KMeans();

  // Waits for the piece that is queued, and queues the next. False once there is none.
  bool advance();
  void finish() {
    while (advance()) {
    }
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const Array& centroids() const { return centroids_; }
  [[nodiscard]] const Array& labels() const { return labels_; }
  // The sum of squared distances to the assigned centroids, after the latest step queued.
  [[nodiscard]] double cost() const;

 private:
  // In the layout of cf::Sums.
  struct Sums {
    cu::Address high, low, sizes, scales;
    double low_scale;
    std::int64_t copies;
  };

  void allocate_sums(const Survey& survey);
  void try_tensor_cores(const Survey& survey);
  void queue_step();
  void assign_by_brute_force(cu::Address list);
  void take_in_step();
  void consider_yinyang();
  void start_yinyang(std::int64_t groups);

  Stream& stream_;
  Settings settings_;
  Array points_, centroids_, labels_, tallies_;
  std::vector<Kernel>* kernels_ = nullptr;
  Workspace workspace_;
  Problem problem_{};
  Sums sums_{};
  std::unique_ptr<WeightedSeeding> seeding_;
  std::unique_ptr<TensorScreen> screen_;
  std::unique_ptr<Yinyang> yinyang_;

  Progress progress_;
  std::int64_t queued_seeds_ = 0;
  std::optional<Event> step_began_, step_ended_;
  std::uint64_t label_hash_ = 0;
  std::unordered_set<std::uint64_t> label_hashes_;
  bool tried_yinyang_ = false;
  std::int64_t groups_ = 0;
  double lloyd_seconds_ = 0;
  double yinyang_loss_ = 0;
};

}  // namespace cofactor::gpu::kmeans
