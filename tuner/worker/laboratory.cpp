#include "tuner/worker/laboratory.hpp"

#include <fmt/core.h>

#include "device/opencl/discovery.hpp"
#include "kernels/family.hpp"
#include "os/clock.hpp"
#include "runtime/rehearsal.hpp"

namespace clsweep {
namespace {

// Even the worst config gets through this much in a moment.
constexpr double harmless_flops = 1 << 24;
constexpr double long_call_us = 20'000;

const Family& family_of(const Case& subject) {
  const Family* family = find_family(built_in_families(), subject.family);
  if (family == nullptr) throw Declined("there is no family " + subject.family);
  return *family;
}

// The problem, then ever smaller ones.
std::vector<Problem> ladder_of(const Problem& problem) {
  std::vector<Problem> ladder{problem};
  while (flops(ladder.back()) > harmless_flops) {
    const auto smaller = halved(ladder.back());
    if (!smaller) break;
    ladder.push_back(*smaller);
  }
  return ladder;
}

}  // namespace

Laboratory::Laboratory(cl_device_id handle, Announce announce)
    : announce_(std::move(announce)),
      device_(opencl::describe(handle)),
      context_(opencl::create<opencl::Context>("clCreateContext", clCreateContext, nullptr, 1U,
                                               &handle, nullptr, nullptr)),
      queue_(opencl::create<opencl::Queue>("clCreateCommandQueue", clCreateCommandQueue,
                                           context_.get(), handle, cl_command_queue_properties{0})),
      programs_(context_.get(), handle, device_, cache_folder()) {}

Report Laboratory::serve(const Request& request) {
  try {
    switch (request.action) {
      case Action::build:
        return build(request.subject);
      case Action::precompile:
        return precompile(request.subject);
      case Action::attempt:
        return attempt(request);
      case Action::check:
        return check(request);
      default:
        return time(request);
    }
  } catch (const Declined& reason) {
    return {Outcome::skipped, reason.what()};
  } catch (const std::runtime_error& error) {
    if (stage_ == Stage::preparing) throw;
    return {stage_ == Stage::building ? Outcome::build_failed : Outcome::device_lost, error.what()};
  }
}

void Laboratory::enter(Stage stage, double expected_us) {
  stage_ = stage;
  announce_(stage, expected_us / 1e6);
}

Testbed& Laboratory::testbed_for(const Case& subject, Inputs inputs) {
  const auto found = std::ranges::find_if(
      testbeds_, [&](const Testbed& testbed) { return testbed.serves(subject, inputs); });
  if (found != testbeds_.end()) {
    testbeds_.splice(testbeds_.begin(), testbeds_, found);
    return testbeds_.front();
  }
  enter(Stage::preparing);
  constexpr std::size_t max_testbeds = 256;
  std::int64_t total = testbed_bytes(subject);
  std::erase_if(testbeds_, [&, count = std::size_t{0}](const Testbed& testbed) mutable {
    total += testbed.bytes();
    return total > testbed_allowance(device_) || ++count >= max_testbeds;
  });
  return testbeds_.emplace_front(context_.get(), queue_.get(), subject, inputs);
}

Executable Laboratory::built(const Case& subject, const Problem& problem) {
  enter(Stage::building);
  return {family_of(subject).plan(problem, subject.call, device_, subject.config), programs_};
}

// Some drivers compile at the first enqueue. So that one is never timed, and its errors are the
// build's.
void Laboratory::launch_first(Executable& executable, const Bindings& bindings,
                              double expected_us) {
  enter(Stage::building, expected_us);
  executable.enqueue(queue_.get(), bindings);
  stage_ = Stage::running;
  opencl::check(clFinish(queue_.get()), "clFinish");
}

double Laboratory::microseconds_per_call(Executable& executable, const Bindings& bindings,
                                         std::int64_t calls, double expected_us) {
  enter(Stage::running, expected_us * static_cast<double>(calls));
  opencl::check(clFinish(queue_.get()), "clFinish");
  const double start = now();
  for (std::int64_t i = 0; i < calls; ++i) executable.enqueue(queue_.get(), bindings);
  opencl::check(clFinish(queue_.get()), "clFinish");
  return (now() - start) * 1e6 / static_cast<double>(calls);
}

Report Laboratory::build(const Case& subject) {
  const Problem smallest = ladder_of(subject.problem).back();
  Executable executable = built(subject, smallest);
  if (!compiles_at_first_launch(device_)) return {};
  const SpareOperands spare(context_.get(), smallest, subject.call, executable.scratch_bytes());
  launch_first(executable, spare.bindings, 0);
  return {};
}

// The whole problem, since PoCL compiles a large grid apart from a small one.
Report Laboratory::precompile(const Case& subject) {
  Executable executable = built(subject, subject.problem);
  if (!compiles_at_first_launch(device_)) return {};
  const SpareOperands spare(context_.get(), subject.problem, subject.call,
                            executable.scratch_bytes());
  launch_first(executable, spare.bindings, 0);
  enter(Stage::building);
  const Plan plan = family_of(subject).plan(subject.problem, subject.call, device_, subject.config);
  for (const Launch& launch : plan.launches) programs_.keep(launch.program);
  return {};
}

Report Laboratory::attempt(const Request& request) {
  constexpr std::size_t max_doublings = 3;
  const Case& subject = request.subject;
  Testbed& testbed = testbed_for(subject, Inputs::real);
  const auto ladder = ladder_of(subject.problem);
  const auto too_long = [&](double us) {
    return request.max_launch_us > 0 && us > request.max_launch_us;
  };
  const auto hopeless = [&](double us) {
    return request.best_us > 0 && us > 2 * request.best_us + 100;
  };

  std::size_t rung = ladder.size() - 1;
  Executable executable = built(subject, ladder[rung]);
  launch_first(executable, testbed.bindings_for(executable), 0);
  const auto time_once = [&](double expected_us) {
    return microseconds_per_call(executable, testbed.bindings_for(executable), 1, expected_us);
  };
  const auto scaled = [&](double us, std::size_t to) {
    return us * flops(ladder[to]) / flops(ladder[rung]);
  };

  Report report;
  double once = time_once(0);
  while (rung > 0 && report.ok()) {
    // One stall of the host must not condemn a config.
    if (hopeless(once) || too_long(scaled(once, rung - 1))) once = std::min(once, time_once(once));
    std::size_t next = rung - std::min(rung, max_doublings);
    while (next < rung && too_long(scaled(once, next))) ++next;
    if (hopeless(once)) {
      report = {Outcome::slow, "", {scaled(once, 0)}};
    } else if (next == rung) {
      report = {Outcome::skipped,
                fmt::format("one launch would take about {:.3g} s, which is over --max-launch",
                            scaled(once, 0) / 1e6),
                {scaled(once, 0)}};
    } else {
      const double expected = scaled(once, next);
      rung = next;
      executable = built(subject, ladder[rung]);
      once = time_once(expected);
    }
  }

  if (report.ok()) {
    std::vector<double> samples;
    if (once > long_call_us) samples.push_back(once);
    const std::size_t wanted = hopeless(once) ? 1 : once > long_call_us ? 2 : 3;
    while (samples.size() < wanted) {
      once = microseconds_per_call(executable, testbed.bindings_for(executable),
                                   calls_per_sample(once), once);
      samples.push_back(once);
    }
    report.timing = summarize(samples);
  }
  if (auto breach = testbed.breached_guard(); !breach.empty()) return {Outcome::wrong, breach};
  return report;
}

Report Laboratory::check(const Request& request) {
  Testbed& testbed = testbed_for(request.subject, request.inputs);
  Executable executable = built(request.subject, request.subject.problem);
  Report report;
  std::string first_bits;
  for (std::int64_t call = 0; call < request.calls && report.message.empty(); ++call) {
    const Bindings& bindings = testbed.bindings_for(executable);
    testbed.reset_output();
    launch_first(executable, bindings, request.expected_us);
    enter(Stage::preparing);
    const auto [verdict, bits] = testbed.judge_output(family_of(request.subject).sums_directly());
    if (call == 0) first_bits = bits;
    report.max_error = std::max(report.max_error, verdict.max_error);
    report.message = verdict.fault.empty() ? testbed.breached_guard() : verdict.fault;
    if (report.message.empty() && bits != first_bits)
      report.message = "two calls gave different bits";
  }
  if (!report.message.empty()) report.outcome = Outcome::wrong;
  return report;
}

Report Laboratory::time(const Request& request) {
  Testbed& testbed = testbed_for(request.subject, Inputs::real);
  Executable executable = built(request.subject, request.subject.problem);
  const Bindings& bindings = testbed.bindings_for(executable);
  // A long call gains nothing from warm caches, once its driver has compiled it.
  const std::string name =
      to_string(request.subject) + request.subject.family + to_string(request.subject.config);
  if (request.expected_us < long_call_us || launched_.insert(name).second) {
    launch_first(executable, bindings, request.expected_us);
  }
  return {
      .timing = {microseconds_per_call(executable, bindings, request.calls, request.expected_us)}};
}

}  // namespace clsweep
