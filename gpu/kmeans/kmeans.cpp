#include "gpu/kmeans/kmeans.hpp"

#include <bit>
#include <cmath>
#include <cstddef>

#include "gpu/kmeans/seeding.hpp"
#include "gpu/kmeans/tensor_screen.hpp"
#include "gpu/kmeans/yinyang.hpp"
#include "gpu/operations/folds.hpp"

namespace cofactor::gpu::kmeans {
namespace {

constexpr std::int64_t kMostFeatures = 65535;
constexpr std::int64_t kMostPoints = 0xffffffff;
constexpr std::int64_t kMostClusters = 1 << 30;

// Below these, rounding to halves and screening cost more than they save.
constexpr std::int64_t kFewestScreenedFeatures = 8;
constexpr std::int64_t kFewestScreenedClusters = 32;
constexpr double kLeastScreenedWork = 1e8;

// Yinyang is tried where its bounds can prune and a step is long enough to gain from it.
constexpr std::int64_t kMostYinyangFeatures = 16;
constexpr double kSettledShare = 0.11;
constexpr double kShortestStepForYinyang = 0.5e-3;
constexpr std::int64_t kGroupingUpdates = 4;

// Where memory is short, a faster method is left out.
template <class Make>
void unless_out_of_memory(Make make) {
  try {
    make();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kOutOfMemory) throw;
  }
}

}  // namespace

void check_settings(const Settings& settings, const Layout& points, const Layout* start) {
  if (points.type != Type::kFloat32 || points.rank() != 2) {
    refuse("k-means: the points must be rows of float32, not {} of shape {}", name_of(points.type),
           points.shape.text());
  }
  const std::int64_t count = points.shape[0];
  const std::int64_t features = points.shape[1];
  if (features < 1 || features > kMostFeatures) {
    refuse("k-means: a point must have 1 to {} features, not {}", kMostFeatures, features);
  }
  if (count > kMostPoints) refuse("k-means: the limit is {} points", kMostPoints);
  if (settings.clusters < 2 || settings.clusters > std::min(count, kMostClusters)) {
    refuse("k-means: clusters must be from 2 to the number of points, {}, not {}", count,
           settings.clusters);
  }
  if (!(settings.tolerance >= 0 && settings.tolerance <= 1)) {
    refuse("k-means: the tolerance must be from 0 to 1, not {}", settings.tolerance);
  }
  if (!(settings.yinyang >= 0 && settings.yinyang <= 0.5)) {
    refuse("k-means: the Yinyang fraction must be from 0 to 0.5, not {}", settings.yinyang);
  }
  if (settings.max_updates.value_or(0) < 0) refuse("k-means: the limit on updates is negative");
  const Dims centroids{settings.clusters, features};
  if ((settings.start == Start::kGiven) != (start != nullptr) ||
      (start != nullptr && (start->type != Type::kFloat32 || !(start->shape == centroids)))) {
    refuse("k-means: starting centroids must be float32 of shape {}", centroids.text());
  }
}

KMeans::KMeans(Stream& stream, const Array& points, const Settings& settings, const Array* start)
    : stream_(stream), settings_(settings), workspace_(stream) {
  check_settings(settings, points, start);
  stream.refuse_in_capture("run k-means");
  kernels_ = &load_kernels(stream.device(), lloyd_source());
  points_ = densified(stream, points);
  const std::int64_t count = points.shape[0];
  centroids_ = start != nullptr
                   ? converted(stream, *start, Type::kFloat32)
                   : Array::empty(stream, Type::kFloat32, {settings.clusters, points.shape[1]});
  const Survey extent = survey(stream, points_, start != nullptr ? &centroids_ : nullptr);

  labels_ = Array::empty(stream, Type::kUint32, {count});
  assign(stream, labels_, Scalar::integer(~std::uint32_t{0}));
  const Array nearest = Array::empty(stream, Type::kUint64, {count});
  assign(stream, nearest, Scalar::integer(~std::uint64_t{0}));
  tallies_ = Array::empty(stream, Type::kUint8, {sizeof(Tallies)});
  problem_ = {points_.use_on(stream),   centroids_.use_on(stream), labels_.use_on(stream),
              workspace_.keep(nearest), tallies_.use_on(stream),   count,
              points.shape[1],          settings.clusters};
  allocate_sums(extent);
  if (settings.start == Start::kRandom) seed_at_random(stream, problem_, settings.seed);
  if (settings.start == Start::kPlusPlus) {
    seeding_ = std::make_unique<WeightedSeeding>(stream, problem_, settings.seed);
  }
  try_tensor_cores(extent);
}

KMeans::~KMeans() = default;

void KMeans::allocate_sums(const Survey& survey) {
  // Each word leaves room for every point to be added to it.
  const int bits =
      62 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(problem_.count)));
  std::vector<double> scales;
  for (std::int64_t feature = 0; feature < problem_.features; ++feature) {
    const float largest = std::max(-survey.least[feature], survey.greatest[feature]);
    scales.push_back(largest == 0 ? 1 : std::ldexp(1, bits - 1 - std::ilogb(largest)));
  }
  const std::int64_t copies =
      std::clamp<std::int64_t>(65536 / (problem_.clusters * problem_.features), 1, 64);
  const Dims shape{copies, problem_.clusters, problem_.features};
  sums_ = {workspace_.zeros(Type::kUint64, shape),
           workspace_.zeros(Type::kUint64, shape),
           workspace_.zeros(Type::kUint64, {copies, problem_.clusters}),
           workspace_.copy_of(Type::kFloat64, scales),
           std::ldexp(1, bits),
           copies};
}

void KMeans::try_tensor_cores(const Survey& survey) {
  const bool pays =
      problem_.features >= kFewestScreenedFeatures &&
      problem_.clusters >= kFewestScreenedClusters &&
      1.0 * problem_.count * problem_.clusters * problem_.features >= kLeastScreenedWork;
  const bool wanted =
      settings_.method == Method::kTensorCores || (settings_.method == Method::kFastest && pays);
  if (wanted && stream_.device().limits().architecture >= TensorScreen::kLeastArchitecture) {
    unless_out_of_memory(
        [&] { screen_ = std::make_unique<TensorScreen>(stream_, problem_, survey); });
  }
}

bool KMeans::advance() {
  if (progress_.stage == Stage::kDone) return false;
  // The points may be mapped memory whose time is up.
  points_.use_on(stream_);
  if (progress_.stage == Stage::kSeeding) {
    progress_.seeded = seeding_ ? queued_seeds_ : problem_.clusters;
    if (progress_.seeded < problem_.clusters) {
      queued_seeds_ = seeding_->advance();
      return true;
    }
    seeding_.reset();
    progress_.stage = Stage::kIterating;
  } else {
    take_in_step();
    if (progress_.stage == Stage::kDone) return false;
    consider_yinyang();
  }
  queue_step();
  return true;
}

void KMeans::queue_step() {
  step_began_.emplace(stream_, true);
  stream_.zero(problem_.tallies, sizeof(Tallies));
  if (progress_.steps > 0) {
    (*kernels_)[kUpdate].launch(stream_, in_threads(centroids_.count()), problem_, sums_);
  }
  if (yinyang_) {
    yinyang_->assign();
  } else {
    assign_by_brute_force(screen_ ? screen_->assign() : 0);
  }
  // A warp moves its points one by one, so long points are shared among more warps.
  const std::int64_t per_warp = problem_.features > 128 ? 8 : 32;
  (*kernels_)[kMovePoints].launch(stream_, in_threads(32 * divide_up(problem_.count, per_warp)),
                                  problem_, sums_, per_warp);
  step_ended_.emplace(stream_, true);
}

void KMeans::assign_by_brute_force(cu::Address list) {
  Kernel& kernel = (*kernels_)[kAssign];
  const std::int64_t rows = divide_up(problem_.count, 128);
  const std::int64_t columns = divide_up(problem_.clusters, 64);
  // A list is usually short, so its centroids are shared out.
  const Extent3 grid =
      list != 0
          ? Extent3{std::min(rows, kernel.resident_blocks()), std::min<std::int64_t>(columns, 8)}
          : Extent3{rows, std::min(columns, divide_up(4 * kernel.resident_blocks(), rows))};
  kernel.launch(stream_, {grid, {kBlockThreads}}, problem_, list,
                problem_.tallies + offsetof(Tallies, overflowed));
}

void KMeans::take_in_step() {
  const Tallies tallies = downloaded<Tallies>(stream_, tallies_).front();
  ++progress_.steps;
  progress_.reassigned = static_cast<std::int64_t>(tallies.reassigned);
  progress_.seconds = step_ended_->seconds_since(*step_began_);
  progress_.method = screen_ ? Method::kTensorCores : Method::kBruteForce;
  if (yinyang_) progress_.method = Method::kYinyang;
  progress_.groups = yinyang_ ? groups_ : 0;

  // Rounding could in principle bring earlier labels back, and from there it would never end.
  label_hash_ += tallies.label_hash;
  const bool cycles = !label_hashes_.insert(label_hash_).second;
  if (cycles || progress_.reassigned <= settings_.tolerance * problem_.count ||
      progress_.steps - 1 == settings_.max_updates) {
    progress_.stage = Stage::kDone;
    yinyang_.reset();
    screen_.reset();
  }
}

void KMeans::consider_yinyang() {
  const bool forced = settings_.method == Method::kYinyang;
  if (yinyang_) {
    // It is dropped once it has lost a whole Lloyd step's time.
    yinyang_loss_ = std::max(0.0, yinyang_loss_ + progress_.seconds - lloyd_seconds_);
    if (!forced && yinyang_loss_ > lloyd_seconds_) yinyang_.reset();
    return;
  }
  lloyd_seconds_ = progress_.seconds;
  const bool promising = settings_.method == Method::kFastest &&
                         problem_.features <= kMostYinyangFeatures &&
                         progress_.reassigned <= kSettledShare * problem_.count &&
                         lloyd_seconds_ >= kShortestStepForYinyang;
  if (tried_yinyang_ || !(forced || promising)) return;
  tried_yinyang_ = true;
  const std::size_t room = stream_.device().pool().available_bytes() / 4 * 3;
  groups_ = yinyang_groups(problem_, settings_.yinyang, room);
  if (groups_ > 0) unless_out_of_memory([&] { start_yinyang(groups_); });
}

void KMeans::start_yinyang(std::int64_t groups) {
  std::vector<std::uint32_t> group_of(problem_.clusters);
  if (groups > 1) {
    KMeans grouping(stream_, centroids_,
                    {groups, 0.02, 0, Start::kRandom, 0, Method::kBruteForce, kGroupingUpdates});
    grouping.finish();
    group_of = downloaded<std::uint32_t>(stream_, grouping.labels());
  }
  yinyang_ = std::make_unique<Yinyang>(stream_, problem_, group_of, groups);
}

double KMeans::cost() const {
  if (progress_.stage == Stage::kSeeding) refuse("k-means has no cost before its first step");
  points_.use_on(stream_);
  const Array distances = Array::empty(stream_, Type::kFloat32, {problem_.count});
  (*kernels_)[kOwnDistances].launch(stream_, in_threads(problem_.count), problem_,
                                    distances.use_on(stream_));
  return downloaded<double>(stream_,
                            reduce(stream_, Fold::kSum, distances, {}, {Type::kFloat64}))[0];
}

}  // namespace cofactor::gpu::kmeans
