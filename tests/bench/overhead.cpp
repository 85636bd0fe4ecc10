// What a call through libclsweep costs on the host.
// Usage: clsweep-overhead warm|first DEVICE M N K, or clsweep-overhead shapes|sentences DEVICE
//   warm   times calls of a single call, a plan and the same kernels enqueued by hand, in turn
//   first  prints the ms from a new process's first call to its result
//   shapes times the first calls of new shapes, with 10,000 winners in a database of its own
//   sentences lists the requests of a language model that wait for a compile
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clsweep.hpp>
#include <csignal>
#include <numeric>
#include <random>
#include <thread>

#include "device/opencl/discovery.hpp"
#include "kernels/family.hpp"
#include "kernels/notation.hpp"
#include "os/clock.hpp"
#include "runtime/chooser.hpp"
#include "runtime/device_in_context.hpp"
#include "runtime/warm_up.hpp"

namespace {

using namespace clsweep;

cl_device_id device_named(const std::string& selector) {
  const auto handles = opencl::all_devices();
  std::vector<Device> devices(handles.size());
  std::ranges::transform(handles, devices.begin(), opencl::describe);
  name_entries(devices);
  return handles[select_devices(devices, selector).at(0)];
}

// A plan's f32 kernels with their arguments worked out beforehand, as an application would have.
class BareLaunches {
 public:
  BareLaunches(const Plan& plan, opencl::Programs& programs, const Bindings& bindings) {
    if (plan.bundles_values) throw std::runtime_error("a bare launch takes no bundle");
    for (const Launch& launch : plan.launches) {
      Bare& bare = launches_.emplace_back(programs.kernel(launch.program, launch.kernel),
                                          launch.groups * launch.group_size, launch.group_size);
      for (const Argument& argument : launch.arguments) {
        bare.values.push_back(
            std::visit([&](auto given) { return value_of(given, bindings); }, argument));
      }
    }
  }

  void enqueue(cl_command_queue queue, bool only_buffers) const {
    for (const Bare& bare : launches_) {
      for (cl_uint index = 0; index < bare.values.size(); ++index) {
        const Value& value = bare.values[index];
        if (only_buffers && !value.is_buffer) continue;
        clSetKernelArg(bare.kernel.get(), index, value.size,
                       value.is_local ? nullptr : &value.bits);
      }
      opencl::check(clEnqueueNDRangeKernel(queue, bare.kernel.get(), 1, nullptr, &bare.global_size,
                                           &bare.group_size, 0, nullptr, nullptr),
                    "clEnqueueNDRangeKernel");
    }
  }

 private:
  struct Value {
    std::size_t size;
    std::uint64_t bits = 0;
    bool is_buffer = false;
    bool is_local = false;
  };

  struct Bare {
    opencl::Kernel kernel;
    std::size_t global_size;
    std::size_t group_size;
    std::vector<Value> values;
  };

  template <typename Given>
  static Value value_of(Given given, const Bindings& bindings) {
    if constexpr (std::is_same_v<Given, Role>) {
      return {sizeof(void*), reinterpret_cast<std::uintptr_t>(bindings[given]), true};
    } else if constexpr (std::is_same_v<Given, Scalar>) {
      const bool is_one = given == Scalar::alpha || given == Scalar::one;
      return {sizeof(float), std::bit_cast<std::uint32_t>(is_one ? 1.0F : 0.0F)};
    } else if constexpr (std::is_same_v<Given, OffsetOf>) {
      return {sizeof(cl_long)};
    } else if constexpr (std::is_same_v<Given, LocalMemory>) {
      return {.size = static_cast<std::size_t>(given.bytes), .is_local = true};
    } else if constexpr (std::is_same_v<Given, Counters> || std::is_same_v<Given, Quad> ||
                         std::is_same_v<Given, ScratchImage>) {
      throw std::runtime_error("a bare launch takes no counters, vectors or images");
    } else {
      return {sizeof(given), static_cast<std::uint64_t>(given)};
    }
  }

  std::vector<Bare> launches_;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Only the enqueueing is timed, in bursts too short to fill the driver's queue.
void compare(cl_command_queue queue,
             const std::vector<std::pair<std::string, std::function<void()>>>& ways) {
  constexpr int rounds = 401;
  constexpr int calls = 50;
  std::vector<std::vector<double>> times(ways.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < ways.size(); ++turn) {
      const std::size_t way = (turn + round) % ways.size();
      const double start = now();
      for (int call = 0; call < calls; ++call) ways[way].second();
      times[way].push_back((now() - start) * 1e6 / calls);
      opencl::check(clFinish(queue), "clFinish");
    }
  }
  for (std::size_t way = 0; way < ways.size(); ++way) {
    fmt::print("{:<26}{:7.3f} us {:6.2f}\n", ways[way].first, median(times[way]),
               median(times[way]) / median(times[0]));
  }
}

struct OneQueue {
  explicit OneQueue(cl_device_id device)
      : context(opencl::create<opencl::Context>("clCreateContext", clCreateContext, nullptr, 1U,
                                                &device, nullptr, nullptr)),
        queue(opencl::create<opencl::Queue>("clCreateCommandQueue", clCreateCommandQueue,
                                            context.get(), device,
                                            cl_command_queue_properties{0})) {}

  opencl::Context context;
  opencl::Queue queue;
};

// Sizes are multiples of 16, so that all run the same programs.
Gemm numbered_shape(std::int64_t number) {
  return {16 * (5 + number % 23), 16 * (5 + number / 23 % 23), 16 * (5 + number / 23 / 23)};
}

void time_new_shapes(cl_device_id handle) {
  constexpr int winners = 10'000;
  constexpr int calls = 201;
  const Device device = opencl::describe(handle);
  std::vector<int> numbers(winners + 2 * calls);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, std::minstd_rand());
  auto next = numbers.begin();

  const fs::path folder =
      fs::temp_directory_path() / fmt::format("clsweep-{}", std::random_device()());
  const std::string database = (folder / "results.db").string();
  const auto offers = offers_for(built_in_families(), Gemm{256, 256, 256}, device);
  const auto store_winner = [&](Store& store, const Problem& problem) {
    const FamilyOffer& best = offers.front();
    store.save(Winner{{device.target, to_string(problem), best.family->name(), best.family->hash(),
                       best.offer.default_config},
                      kind_of(problem),
                      {100, 0.01},
                      true,
                      here_and_now()});
  };
  {
    Store store = Store::for_writing(database);
    store.transaction(sqlite::Access::write, [&] {
      store.merge(device);
      for (int i = 0; i < winners; ++i) store_winner(store, numbered_shape(*next++));
    });
  }
  // Another process, which leaves a winner in the log and stays until it is told to go on.
  const pid_t writer = fork();
  if (writer < 0) throw std::runtime_error("cannot start a process");
  if (writer == 0) {
    {
      Store store = Store::for_writing(database);
      store_winner(store, Gemm{64, 64, 64});
      raise(SIGSTOP);
    }
    _exit(0);
  }
  waitpid(writer, nullptr, WUNTRACED);

  const OneQueue own(handle);
  const Gemm largest{512, 512, 512};
  const SpareOperands spare(own.context.get(), largest, dense_call(largest), 0);
  const GemmArgs args(spare.bindings[Role::a], spare.bindings[Role::b], spare.bindings[Role::c]);
  Options options;
  options.server = "";
  options.database = database.c_str();
  const Handle library(options);
  const auto report = [&](const char* situation) {
    std::vector<double> times;
    for (int call = 0; call < calls; ++call) {
      const Gemm shape = numbered_shape(*next++);
      const double start = now();
      library.gemm(own.queue.get(), GemmDesc(shape.m, shape.n, shape.k), args);
      times.push_back((now() - start) * 1e3);
      opencl::check(clFinish(own.queue.get()), "clFinish");
    }
    fmt::print("new shape, {:<17}{:7.3f} ms, and the first {:.1f} ms\n", situation, median(times),
               times.front());
  };
  report("beside a writer");
  kill(writer, SIGCONT);
  waitpid(writer, nullptr, 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  report("database at rest");
  fs::remove_all(folder);
}

// The products of MiniLM's six layers, for fifty sentences that come 50 ms apart.
void time_sentences(cl_device_id device) {
  constexpr std::int64_t longest = 128, width = 384, heads = 12;
  const OneQueue own(device);
  const Gemm room{.m = 4 * width, .n = 4 * width, .k = 4 * width, .bias = Bias::per_column};
  const SpareOperands spare(own.context.get(), room, dense_call(room), 0);
  GemmArgs args(spare.bindings[Role::a], spare.bindings[Role::b], spare.bindings[Role::c]);
  args.bias = spare.bindings[Role::bias];
  for (const Role role : tensor_roles) {
    const float zero = 0;
    clEnqueueFillBuffer(own.queue.get(), spare.bindings[role], &zero, sizeof zero, 0,
                        static_cast<std::size_t>(tensor(room, role).elements()) * sizeof zero, 0,
                        nullptr, nullptr);
  }
  const Handle library;
  const auto dense = [&](std::int64_t m, std::int64_t n, std::int64_t k, int activation) {
    GemmDesc desc(m, n, k);
    desc.transpose_b = 1;
    desc.bias = CLSWEEP_BIAS_PER_COLUMN;
    desc.activation = activation;
    desc.constant = CLSWEEP_CONSTANT_B;
    library.gemm(own.queue.get(), desc, args);
  };
  const auto attend = [&](std::int64_t m, std::int64_t n, std::int64_t k, int transposes) {
    GemmDesc desc(m, n, k);
    desc.batch = heads;
    desc.transpose_b = transposes;
    library.gemm(own.queue.get(), desc, args);
  };
  std::vector<std::int64_t> lengths(longest - 3);
  std::iota(lengths.begin(), lengths.end(), 4);
  std::ranges::shuffle(lengths, std::mt19937(std::random_device()()));
  lengths.resize(50);

  // A stall is what a request takes beyond its time once all is built.
  const auto time_all = [&] {
    std::vector<double> times;
    for (const std::int64_t length : lengths) {
      const double start = now();
      for (int layer = 0; layer < 6; ++layer) {
        for (int i = 0; i < 4; ++i) dense(length, width, width, CLSWEEP_NO_ACTIVATION);
        attend(length, length, width / heads, 1);
        attend(length, width / heads, length, 0);
        dense(length, 4 * width, width, CLSWEEP_GELU);
        dense(length, width, 4 * width, CLSWEEP_NO_ACTIVATION);
      }
      opencl::check(clFinish(own.queue.get()), "clFinish");
      times.push_back((now() - start) * 1e3);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return times;
  };
  const std::vector<double> first = time_all();
  std::this_thread::sleep_for(std::chrono::seconds(15));
  const std::vector<double> again = time_all();
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (first[i] > again[i] + 100)
      fmt::print("request {} of length {} stalled for {:.0f} ms\n", i + 1, lengths[i],
                 first[i] - again[i]);
  }
  fmt::print("median request {:.1f} ms, and {:.1f} ms once all is built\n", median(first),
             median(again));
}

void run(std::string_view what, cl_device_id device, const Gemm& problem) {
  const auto [context, owned] = OneQueue(device);
  cl_command_queue queue = owned.get();
  const SpareOperands spare(context.get(), problem, dense_call(problem), 1 << 20);
  const float half = 0.5F;
  for (const Role role : {Role::a, Role::b, Role::c}) {
    const auto bytes = static_cast<std::size_t>(tensor(problem, role).elements()) * sizeof(half);
    opencl::check(clEnqueueFillBuffer(queue, spare.bindings[role], &half, sizeof(half), 0, bytes, 0,
                                      nullptr, nullptr),
                  "clEnqueueFillBuffer");
  }
  clFinish(queue);
  const GemmDesc desc(problem.m, problem.n, problem.k);
  const GemmArgs args(spare.bindings[Role::a], spare.bindings[Role::b], spare.bindings[Role::c]);

  const double start = now();
  const Handle library;
  library.gemm(queue, desc, args);
  float corner = 0;
  clEnqueueReadBuffer(queue, args.c, CL_TRUE, 0, sizeof(corner), &corner, 0, nullptr, nullptr);
  const double seconds = now() - start;
  if (corner != static_cast<float>(problem.k) / 4) throw std::runtime_error("the result is wrong");
  if (what == "first") {
    fmt::print("{:.2f}\n", seconds * 1e3);
    return;
  }

  const PlanHandle plan = library.plan(queue, desc);
  DeviceInContext in_context(context.get(), device, Settings::from_environment());
  const Choice choice =
      Chooser(in_context.settings, [] {}).choices(in_context.device, problem).front();
  const Plan launches = in_context.plan(choice, problem, dense_call(problem));
  Bindings bindings = spare.bindings;
  const auto scratch = opencl::create_buffer(context.get(), launches.scratch_bytes);
  bindings[Role::scratch] = scratch.get();
  const BareLaunches bare(launches, in_context.programs, bindings);
  fmt::print("family {}, launches {}\n", choice.family, launches.launches.size());
  compare(queue, {{"bare", [&] { bare.enqueue(queue, false); }},
                  {"bare, setting only buffers", [&] { bare.enqueue(queue, true); }},
                  {"single call", [&] { library.gemm(queue, desc, args); }},
                  {"plan", [&] { plan.run(queue, args); }}});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 3 && std::string_view(argv[1]) == "shapes") {
    time_new_shapes(device_named(argv[2]));
    return 0;
  }
  if (argc == 3 && std::string_view(argv[1]) == "sentences") {
    time_sentences(device_named(argv[2]));
    return 0;
  }
  if (argc != 6)
    throw std::runtime_error(
        "Usage: clsweep-overhead warm|first DEVICE M N K, or shapes|sentences DEVICE");
  run(argv[1], device_named(argv[2]),
      {std::stoll(argv[3]), std::stoll(argv[4]), std::stoll(argv[5])});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
