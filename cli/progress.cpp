#include "cli/progress.hpp"

#include <cmath>

#include "cli/output.hpp"

namespace clsweep::cli {
namespace {

std::string clock_text(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(std::clamp(seconds, 0.0, 1e9)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

void ProgressBar::show(double share_done, double seconds_left, const std::string& note) {
  const auto columns = os::terminal_columns(stderr);
  if (!columns) return;
  const std::size_t length = std::min<std::size_t>(*columns / 4, 30);
  const auto filled =
      static_cast<std::size_t>(std::clamp(share_done, 0.0, 1.0) * static_cast<double>(length));
  std::string line = fmt::format("[{}{}] {} left, {}", std::string(filled, '#'),
                                 std::string(length - filled, '-'), clock_text(seconds_left), note);
  // Spaces cover the last line. Some terminals wrap as soon as their last column is written.
  drawn_ = std::min(std::max(drawn_, line.size()), *columns - 1);
  line.resize(drawn_, ' ');
  fmt::print(stderr, "\r{}", line);
}

void ProgressBar::clear() {
  if (drawn_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_), "");
  drawn_ = 0;
}

SweepDisplay::SweepDisplay(SweepOptions options, std::optional<double> logged_budget)
    : options_(std::move(options)) {
  options_.on_warning = [this](const std::string& message) {
    bar_.clear();
    warn(message);
  };
  if (os::terminal_columns(stderr)) {
    options_.on_progress = [this](const SweepProgress& progress) { draw(progress); };
    bar_.show(0, options_.budget_seconds, "starting");
  } else if (logged_budget) {
    options_.on_progress = [this, budget = *logged_budget](const SweepProgress& progress) {
      log(progress, budget);
    };
    next_seconds_ = 1;
  }
}

void SweepDisplay::draw(const SweepProgress& progress) {
  if (progress.seconds < next_seconds_) return;
  next_seconds_ = progress.seconds + 0.2;
  bar_.show(progress.seconds / std::max(options_.budget_seconds, 1e-3),
            options_.budget_seconds - progress.seconds,
            fmt::format("{} tried, {}speed-up {:.2f}x", progress.evaluated,
                        progress.failed > 0 ? fmt::format("{} failed, ", progress.failed) : "",
                        progress.speed_up));
}

void SweepDisplay::log(const SweepProgress& progress, double budget) {
  if (progress.seconds < next_seconds_) return;
  next_seconds_ = progress.seconds + std::max(2.0, budget / 12);
  fmt::print(stderr,
             "{:.0f} of {:.0f} s: {} configs tried, {} failed, {:.2f} times the default speed\n",
             progress.seconds, budget, progress.evaluated, progress.failed, progress.speed_up);
}

}  // namespace clsweep::cli
