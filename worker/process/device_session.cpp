#include "worker/process/device_session.hpp"

#include <fmt/core.h>

#include <numeric>
#include <random>

#include "device/opencl/discovery.hpp"
#include "device/rates.hpp"
#include "kernels/family.hpp"
#include "os/clock.hpp"
#include "runtime/pacer.hpp"
#include "runtime/warm_up.hpp"
#include "worker/allowances.hpp"
#include "worker/process/probes.hpp"
#include "worker/protocol.hpp"
#include "worker/sampling.hpp"

namespace clsweep {
namespace {

// Even the worst config gets through this much in a moment.
constexpr double harmless_flops = 1 << 24;
constexpr double long_call_us = 20'000;

}  // namespace

DeviceSession::DeviceSession(cl_device_id handle, Families families, Announce announce)
    : handle_(handle),
      families_(std::move(families)),
      announce_(std::move(announce)),
      device_(opencl::describe(handle)),
      context_(opencl::create<opencl::Context>("clCreateContext", clCreateContext, nullptr, 1U,
                                               &handle, nullptr, nullptr)),
      queue_(opencl::create<opencl::Queue>("clCreateCommandQueue", clCreateCommandQueue,
                                           context_.get(), handle, cl_command_queue_properties{0})),
      programs_(context_.get(), handle, device_, cache_folder()) {}

Report DeviceSession::serve(const Request& request) {
  try {
    switch (request.action) {
      case Action::build:
        return build(request.subject);
      case Action::build_afresh:
        return build_afresh(request.subject);
      case Action::probe:
        return probe(probe_names.find(request.subject.family).value());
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
  } catch (const opencl::BuildError& error) {
    return {Outcome::build_failed, error.what()};
  } catch (const std::runtime_error& error) {
    if (stage_ == Stage::preparing) throw;
    return {stage_ == Stage::building ? Outcome::build_failed : Outcome::device_lost, error.what()};
  }
}

const Family& DeviceSession::family_of(const Case& subject) const {
  const Family* family = find_family(families_, subject.family);
  if (family == nullptr) throw Declined("there is no family " + subject.family);
  return *family;
}

Plan DeviceSession::plan_of(const Case& subject) const {
  return subject.plan(family_of(subject), device_);
}

// The case, then ever smaller ones that run the same programs.
std::vector<Case> DeviceSession::ladder_of(const Case& subject) const {
  const bool own = !family_of(subject).built_in();
  const auto key_of = [&](const Case& rung) {
    return plan_of(rung).launches.front().program.key();
  };
  std::vector<Case> ladder{subject};
  // All read the one prepared copy.
  ladder.front().call = subject.call_as_run(family_of(subject), device_);
  for (Case rung = ladder.front(); flops(rung.problem) > harmless_flops && halved(rung.problem);) {
    rung.problem = *halved(rung.problem);
    // A user's kernel may take no leading dimensions, only some sizes, or its sizes as macros.
    if (own) rung.call = dense_call(rung.problem);
    try {
      if (!own || key_of(rung) == key_of(subject)) ladder.push_back(rung);
    } catch (const Declined&) {
      continue;
    }
  }
  return ladder;
}

void DeviceSession::enter(Stage stage, double expected_us) {
  stage_ = stage;
  announce_(stage, expected_us / 1e6);
}

Testbed& DeviceSession::testbed_for(const Case& subject, Inputs inputs) {
  const Conventions conventions = family_of(subject).conventions();
  const auto found = std::ranges::find_if(testbeds_, [&](const Testbed& testbed) {
    return testbed.serves(subject, inputs, conventions);
  });
  if (found != testbeds_.end()) {
    testbeds_.splice(testbeds_.begin(), testbeds_, found);
    return testbeds_.front();
  }
  enter(Stage::preparing);
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(subject.problem, role);
    if (bytes_spanned(shape, subject.call[role]) + 2 * guard_bytes > device_.max_buffer_bytes) {
      throw std::runtime_error(
          fmt::format("{} and its guard bands pass the device's limit of {} MiB for one buffer",
                      name_of(subject.problem, role), device_.max_buffer_bytes >> 20));
    }
  }
  constexpr std::size_t max_testbeds = 256;
  std::int64_t total = testbed_bytes(subject);
  std::erase_if(testbeds_, [&, count = std::size_t{0}](const Testbed& testbed) mutable {
    total += testbed.bytes();
    return total > testbed_allowance(device_) || ++count >= max_testbeds;
  });
  return testbeds_.emplace_front(context_.get(), queue_.get(), subject, inputs, conventions);
}

Executable DeviceSession::built(const Case& subject) {
  enter(Stage::building);
  return {plan_of(subject), programs_};
}

// Some drivers compile at the first enqueue. So that one is never timed, and its errors are the
// build's.
void DeviceSession::launch_first(Executable& executable, const Bindings& bindings,
                                 double expected_us) {
  enter(Stage::building, expected_us);
  executable.enqueue_and_confirm(queue_.get(), bindings, [&] { stage_ = Stage::running; });
}

// Probed once for a target, and kept in the cache folder for other workers.
double DeviceSession::cache_bytes() {
  const fs::path entry = cache_entry(cache_folder(), "probes", device_.target);
  if (const auto known = to_number<std::int64_t>(read_cache_entry(entry).value_or("")))
    return static_cast<double>(*known);
  const double bytes =
      run_probe(Probe::cache, {context_.get(), handle_, device_, programs_, [] {}}).reading;
  write_cache_entry(entry, fmt::format("{:.0f}", bytes));
  return bytes;
}

DeviceSession::Bound DeviceSession::bind(Testbed& testbed, const Case& subject,
                                         const Executable& executable) {
  Bound bound{testbed.bindings_for(executable), subject.preparation(family_of(subject), device_)};
  if (!bound.preparation) return bound;
  const Role role = constant_of(subject.problem).value();
  const Plan& plan = bound.preparation->plan;
  enter(Stage::preparing);
  bound.bindings[role] =
      testbed.prepared_copy(bound.preparation->call, [&](const Bindings& bindings) {
        enter(Stage::building);
        Executable preparing(plan, programs_);
        launch_first(preparing, bindings, 0);
      });
  bound.bindings.offsets.at(static_cast<std::size_t>(role)) = 0;
  return bound;
}

bool DeviceSession::make_cold(const Case& subject, const Bound& bound) {
  if (!bound.preparation) return false;
  enter(Stage::preparing);
  if (!cold_) {
    cold_.emplace(context_.get(), queue_.get(), device_,
                  std::max(cache_bytes(), rates_of(device_).cache_bytes));
  }
  return cold_->fill_for(subject.problem, *bound.preparation, bound.bindings);
}

double DeviceSession::microseconds_per_call(const Case& subject, Executable& executable,
                                            const Bound& bound, std::int64_t calls,
                                            double expected_us) {
  const bool is_cold = make_cold(subject, bound);
  Bindings bindings = bound.bindings;
  enter(Stage::running, expected_us * static_cast<double>(calls));
  opencl::check(clFinish(queue_.get()), "clFinish");
  Pacer pacer(device_);
  const double start = now();
  for (std::int64_t i = 0; i < calls; ++i) {
    if (is_cold) cold_->take_turn(bindings);
    pacer.enqueue(executable, queue_.get(), bindings);
  }
  opencl::check(clFinish(queue_.get()), "clFinish");
  return (now() - start) * 1e6 / static_cast<double>(calls);
}

Report DeviceSession::build(const Case& subject) {
  const Case smallest = ladder_of(subject).back();
  enter(Stage::building);
  const Plan plan = plan_of(smallest);
  Executable executable(plan, programs_);
  if (compiles_at_first_launch(device_)) {
    const SpareOperands spare(context_.get(), smallest.problem, smallest.call, plan.scratch_bytes);
    launch_first(executable, spare.bindings, 0);
  }
  Report report;
  for (const Launch& launch : plan.launches) {
    const auto local = launch.grid().local;
    report.pressure.cover(programs_.pressure_of(
        programs_.kernel(launch.program, launch.kernel),
        std::reduce(local.begin(), local.end(), std::size_t{1}, std::multiplies())));
  }
  return report;
}

// Up to the end of a first, small launch, since that is where some drivers compile.
Report DeviceSession::build_afresh(const Case& subject) {
  const Case smallest = ladder_of(subject).back();
  Plan plan = plan_of(smallest);
  for (Launch& launch : plan.launches) {
    if (launch.program.is_spirv) continue;
    // Caches look past comments and unused macros, but not past a kernel's name.
    const std::string renamed = fmt::format("{}_{:08x}", launch.kernel, std::random_device()());
    launch.program.text =
        fmt::format("#define {} {}\n", launch.kernel, renamed) + launch.program.text;
    launch.kernel = renamed;
  }
  const SpareOperands spare(context_.get(), smallest.problem, smallest.call, plan.scratch_bytes);
  opencl::Programs uncached(context_.get(), handle_, device_, {});
  enter(Stage::building);
  const double start = now();
  Executable executable(plan, uncached);
  launch_first(executable, spare.bindings, 0);
  return {.timing = {(now() - start) * 1e6}};
}

Report DeviceSession::probe(Probe kind) {
  enter(Stage::building);
  if (kind == Probe::cache) return {.reading = cache_bytes()};
  return run_probe(kind,
                   {context_.get(), handle_, device_, programs_, [&] { enter(Stage::running); }});
}

// The whole problem, since PoCL compiles a large grid apart from a small one.
Report DeviceSession::precompile(const Case& subject) {
  const auto keep = [&](const Plan& plan, const Call& call) {
    enter(Stage::building);
    Executable executable(plan, programs_);
    if (!compiles_at_first_launch(device_)) return;
    const SpareOperands spare(context_.get(), subject.problem, call, plan.scratch_bytes);
    launch_first(executable, spare.bindings, 0);
    enter(Stage::building);
    for (const Launch& launch : plan.launches) programs_.keep(launch.program);
  };
  if (const auto preparation = subject.preparation(family_of(subject), device_))
    keep(preparation->plan, subject.call);
  keep(plan_of(subject), subject.call_as_run(family_of(subject), device_));
  return {};
}

Report DeviceSession::attempt(const Request& request) {
  constexpr std::size_t max_doublings = 3;
  const Case& subject = request.subject;
  Testbed& testbed = testbed_for(subject, Inputs::real);
  const auto ladder = ladder_of(subject);
  const auto too_long = [&](double us) {
    return request.max_launch_us > 0 && us > request.max_launch_us;
  };
  const auto hopeless = [&](double us) {
    return request.best_us > 0 && us > 2 * request.best_us + 100;
  };

  std::size_t rung = ladder.size() - 1;
  Executable executable = built(ladder[rung]);
  Bound bound = bind(testbed, subject, executable);
  launch_first(executable, bound.bindings, 0);
  const auto time_once = [&](double expected_us) {
    return microseconds_per_call(subject, executable, bound, 1, expected_us);
  };
  const auto scaled = [&](double us, std::size_t to) {
    return us * flops(ladder[to].problem) / flops(ladder[rung].problem);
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
      executable = built(ladder[rung]);
      bound = bind(testbed, subject, executable);
      // OpenCLOn12 compiles for each local size, which a user's kernel may change with the problem.
      if (!family_of(subject).built_in()) launch_first(executable, bound.bindings, expected);
      once = time_once(expected);
    }
  }

  if (report.ok()) {
    std::vector<double> samples;
    if (once > long_call_us) samples.push_back(once);
    const std::size_t wanted = hopeless(once) ? 1 : once > long_call_us ? 2 : 3;
    while (samples.size() < wanted) {
      once = microseconds_per_call(subject, executable, bound,
                                   calls_per_sample(once / samples_long_on(device_, 1)), once);
      samples.push_back(once);
    }
    report.timing = summarize(samples);
  }
  if (auto breach = testbed.breached_guard(); !breach.empty()) return {Outcome::wrong, breach};
  return report;
}

Report DeviceSession::check(const Request& request) {
  Testbed& testbed = testbed_for(request.subject, request.inputs);
  Executable executable = built(request.subject);
  Report report;
  std::string first_bits;
  for (std::int64_t call = 0; call < request.calls && report.message.empty(); ++call) {
    const Bound bound = bind(testbed, request.subject, executable);
    testbed.reset_output();
    launch_first(executable, bound.bindings, request.expected_us);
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

Report DeviceSession::time(const Request& request) {
  Testbed& testbed = testbed_for(request.data(), Inputs::real);
  Executable executable = built(request.subject);
  const Bound bound = bind(testbed, request.subject, executable);
  // A long call gains nothing from warm caches, once its driver has compiled it.
  const std::string name =
      to_string(request.subject) + request.subject.family + to_string(request.subject.config);
  if (request.expected_us < long_call_us || launched_.insert(name).second) {
    launch_first(executable, bound.bindings, request.expected_us);
  }
  return {.timing = {microseconds_per_call(request.subject, executable, bound, request.calls,
                                           request.expected_us)}};
}

}  // namespace clsweep
