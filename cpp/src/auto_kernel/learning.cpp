#include "auto_kernel/learning.hpp"

#include <numeric>
#include <utility>

#include "auto_kernel/likelihood.hpp"
#include "auto_kernel/partition.hpp"
#include "base/columns.hpp"
#include "linalg/box_qp.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

// Three bands of a symmetric matrix. Half as many again gain half a percent, in half more time.
constexpr Index block_rows = 576;
constexpr Index most_blocks = 16;
constexpr double local_share = 0.75;

// Standard deviations of the priors, on logarithms.
constexpr double weight_spread = 0.7;
constexpr double gaussian_amplitude_spread = 1.5;
constexpr double probit_amplitude_spread = 3;
// The most that amplitude times precision may be, for a solve in double precision.
constexpr double most_signal_to_noise = 1e8;
constexpr double most_log_weight = 10;

// With fixed sites the information is too large, since they would adapt. Momentum makes up for it.
constexpr double probit_momentum = 0.7;
constexpr double gaussian_momentum = 0.3;
// The most that one step changes a logarithm. It is less after a step that turns back.
constexpr double most_reach = 1.5;
constexpr double damping = 0.1;
constexpr double site_share = 0.8;
// A step that is expected to gain less log likelihood than this for each row is the last.
constexpr double least_gain_per_row = 3e-4;

LearningBlock block_of(std::vector<Index> rows, const Outcomes& outcomes) {
  LearningBlock block{{}, outcomes.part(rows), {}};
  block.rows = std::move(rows);
  if (!outcomes.is_probit) return block;
  const std::vector<double> means = weighted_means(block.outcomes.targets, block.outcomes.weights);
  Matrix<double> shares(block.outcomes.rows(), outcomes.scores());
  for (Index k = 0; k < shares.size(); ++k) shares.data()[k] = (1 + means[k % shares.cols()]) / 2;
  block.sites = probit_sites(block.outcomes, probit_cavities(std::move(shares)));
  return block;
}

class Learner {
 public:
  Learner(Hyperparameters start, const std::vector<double>& centre, RowList parameter_of,
          ConstView<double> points, std::vector<LearningBlock>& blocks, const Job& job)
      : now_(std::move(start)),
        parameter_of_(parameter_of),
        points_(points),
        blocks_(blocks),
        job_(job),
        is_probit_(blocks[0].outcomes.is_probit),
        weights_(parameter_of.empty() ? 0 : std::ranges::max(parameter_of) + 1),
        offsets_(weights_),
        last_(weights_ + 2),
        reach_(weights_ + 2, 1.0) {
    for (Index j = 0; j < std::ssize(parameter_of); ++j) {
      offsets_[parameter_of[j]] = std::log(now_.kernel.weights[j] / centre[j]);
    }
    for (const LearningBlock& block : blocks) {
      rows_ += static_cast<double>(block.rows.size());
      hidden_rows_ += std::reduce(block.outcomes.counts.begin(), block.outcomes.counts.end()) -
                      static_cast<double>(block.rows.size());
      heaviest_ = std::max(heaviest_, std::ranges::max(block.outcomes.weights));
    }
  }

  Hyperparameters run(int max_steps) {
    for (int step = 0; step < max_steps; ++step) {
      Evidence evidence = evaluate(step);
      add_prior(evidence);
      const double gain = take_step(evidence);
      // The probit's sites need some steps to settle, and until then its gains are too low.
      const bool settled = is_probit_ ? step >= 3 && gain < least_gain_per_row * rows_ / 3
                                      : step >= 1 && gain < least_gain_per_row * rows_;
      if (settled || job_.out_of_time()) break;
    }
    return now_;
  }

 private:
  Evidence evaluate(int step) {
    const Index count = std::ssize(blocks_);
    std::vector<Evidence> parts(count, Evidence(0));
    const Index size = std::ssize(blocks_[0].rows);
    const int members = team_size(job_, count, Work(count, size, size, size + points_.rows));
    run_team(job_, members, count, [&](Index b, int) {
      LearningBlock& block = blocks_[b];
      if (!is_probit_) block.sites = gaussian_sites(block.outcomes, now_.noise);
      BlockEvidence found = block_evidence(now_.kernel, parameter_of_, weights_ + 2,
                                           pick_points<double>(points_, block.rows), block.sites,
                                           step * count + b, job_.split(members));
      parts[b] = std::move(found.evidence);
      if (!is_probit_) return;
      const Normals cavities =
          row_cavities(found.cavities, block.sites, sequence(std::ssize(block.rows)), block.sites,
                       block.outcomes.counts);
      move_sites(block.sites, probit_sites(block.outcomes, cavities), site_share);
    });
    Evidence sum(weights_ + 2);
    for (const Evidence& part : parts) sum.add(part);
    const auto scores = static_cast<double>(blocks_[0].outcomes.scores());
    // A row that stands for several equal ones also says that they do not scatter.
    sum.gradient.back() += scores * hidden_rows_ / 2;
    // The indicators of the classes sum to 1, so one of them says nothing new.
    const double independent = scores > 1 ? 1 - 1 / scores : 1;
    scale(sum.gradient.data(), independent, std::ssize(sum.gradient));
    scale(sum.information.data(), independent, sum.information.size());
    return sum;
  }

  void add_prior(Evidence& evidence) const {
    const double precision = 1 / (weight_spread * weight_spread);
    const auto count = static_cast<double>(weights_);
    const double total = std::reduce(offsets_.begin(), offsets_.end());
    for (Index p = 0; p < weights_; ++p) {
      evidence.gradient[p] += precision * (offsets_[p] - total / count);
      for (Index q = 0; q < weights_; ++q) evidence.information(p, q) -= precision / count;
      evidence.information(p, p) += precision;
    }
    const double typical_amplitude = is_probit_ ? 10 : 1;
    const double amplitude_spread =
        is_probit_ ? probit_amplitude_spread : gaussian_amplitude_spread;
    const double amplitude_precision = 1 / (amplitude_spread * amplitude_spread);
    evidence.gradient[weights_] +=
        amplitude_precision * std::log(now_.kernel.amplitude / typical_amplitude);
    evidence.information(weights_, weights_) += amplitude_precision;
    for (Index p = 0; p < weights_ + 2; ++p) {
      evidence.information(p, p) = std::max(evidence.information(p, p), 0.0) + damping;
    }
  }

  // Returns the gain that it expects.
  double take_step(const Evidence& evidence) {
    const Index size = weights_ + 2;
    const double least_noise = now_.kernel.amplitude * heaviest_ / most_signal_to_noise;
    std::vector<double> lower(size);
    std::vector<double> upper = reach_;
    for (Index p = 0; p < size; ++p) lower[p] = -reach_[p];
    lower.back() =
        is_probit_ ? 0 : std::clamp(std::log(least_noise / now_.noise), lower.back(), 0.0);
    if (is_probit_) upper.back() = 0;
    std::vector<double> step = solve_box_qp(evidence.information, evidence.gradient, lower, upper);
    const double gain = -dot(step.data(), evidence.gradient.data(), size) / 2;
    const double momentum = is_probit_ ? probit_momentum : gaussian_momentum;
    for (Index p = 0; p < size; ++p) {
      const bool turns = step[p] * last_[p] < 0;
      reach_[p] =
          turns ? std::max(0.6 * std::abs(last_[p]), 0.15) : std::min(1.5 * reach_[p], most_reach);
      step[p] = std::clamp(step[p] + (turns ? 0 : momentum * last_[p]), -reach_[p], reach_[p]);
    }
    for (Index j = 0; j < std::ssize(parameter_of_); ++j) {
      double& weight = now_.kernel.weights[j];
      weight = std::min(weight * std::exp(step[parameter_of_[j]]), std::exp(most_log_weight));
    }
    add_scaled(offsets_.data(), 1.0, step.data(), weights_);
    now_.kernel.amplitude *= std::exp(step[weights_]);
    if (!is_probit_) {
      now_.noise = std::max(now_.noise * std::exp(step.back()),
                            now_.kernel.amplitude * heaviest_ / most_signal_to_noise);
    }
    last_ = std::move(step);
    return gain;
  }

  Hyperparameters now_;
  RowList parameter_of_;
  ConstView<double> points_;
  std::vector<LearningBlock>& blocks_;
  const Job& job_;
  bool is_probit_;
  Index weights_;                // How many parameters they have.
  std::vector<double> offsets_;  // Of their logarithms, from the centre of the prior.
  std::vector<double> last_;     // The last step.
  std::vector<double> reach_;    // The trust region.
  double rows_ = 0;
  double hidden_rows_ = 0;
  double heaviest_ = 0;
};

}  // namespace

std::vector<LearningBlock> random_blocks(std::vector<Index> rows, const Outcomes& outcomes,
                                         Random& random) {
  random.shuffle(rows);
  const Index size = std::min<Index>(std::ssize(rows), most_blocks * block_rows);
  // A little more than one block stays whole. An even count keeps two threads busy.
  const Index count = 3 * size <= 4 * block_rows ? 1 : round_up(ceil_div(size, block_rows), 2);
  std::vector<LearningBlock> blocks;
  blocks.reserve(count);
  for (Index b = 0; b < count; ++b) {
    blocks.push_back(block_of(
        {rows.begin() + b * size / count, rows.begin() + (b + 1) * size / count}, outcomes));
  }
  return blocks;
}

void localise_blocks(std::vector<LearningBlock>& blocks, const ArdKernel& kernel,
                     ConstView<double> points, const std::vector<Index>& rows,
                     const Outcomes& outcomes, Random& random, const Job& job) {
  const Partition partition = Partition::of(kernel, points, rows, block_rows, job);
  const auto wanted = static_cast<Index>(local_share * static_cast<double>(blocks.size()));
  auto block = blocks.rbegin();
  for (const Index k : random.sample(sequence(partition.leaves()), wanted)) {
    const auto first = partition.order.begin() + partition.leaf(k).first;
    *block++ = block_of({first, first + partition.leaf(k).count}, outcomes);
  }
}

Hyperparameters learn(Hyperparameters start, const std::vector<double>& centre,
                      RowList parameter_of, ConstView<double> points,
                      std::vector<LearningBlock>& blocks, int max_steps, const Job& job) {
  return Learner(std::move(start), centre, parameter_of, points, blocks, job).run(max_steps);
}

}  // namespace dmx::auto_kernel
