// What a command says on standard error while it works.
#pragma once

#include "tuner/sweep/options.hpp"

namespace clsweep::cli {

// One line that is drawn again and again on a terminal. Anywhere else it prints nothing.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(double share_done, double seconds_left, const std::string& note);
  void clear();

 private:
  std::size_t drawn_ = 0;  // columns
};

// While it lives, it shows the progress and the warnings of a sweep with these options.
class SweepDisplay {
 public:
  // With `logged_budget`, a log gets a line now and then in the place of the bar.
  explicit SweepDisplay(SweepOptions options, std::optional<double> logged_budget = std::nullopt);

  [[nodiscard]] const SweepOptions& options() const { return options_; }

 private:
  void draw(const SweepProgress& progress);
  void log(const SweepProgress& progress, double budget);

  SweepOptions options_;
  ProgressBar bar_;
  double next_seconds_ = 0;
};

}  // namespace clsweep::cli
