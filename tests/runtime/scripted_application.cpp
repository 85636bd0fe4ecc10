// An application that does what its input says, and answers each line with one. It checks every
// result, and ends at a wrong one.
//
//   run PROBLEM     a single call; answers the seconds that the call took
//   add PROBLEM     the same with a beta, on an out-of-order queue
//   plan PROBLEM    makes the plan, and runs it; answers its family and match
//   rerun, refresh  the same after nothing, and after a refresh
//   span RANGE      makes a plan that builds for all of a range of m; answers its family
//   part PROBLEM    runs that plan on a smaller problem; answers the seconds that took
//   wait MS         clsweep_wait_for_server; answers 1 or 0
//   destroy         replaces the handle; answers the seconds that took
//   fork            a child uses the handle and exits; answers what it was told
//   plug-in FILE    loads the drop-in, multiplies 8 x 8 x 8 and unloads it; answers the status
//   batch FILE      the same for three such products, as runs of two and one
//   scale FILE      the same for a routine that is CLBlast's own
//   exit            without destroying anything
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#include "os/clock.hpp"
#include "tests/runtime/application.hpp"
#include "tests/runtime/clblast_api.hpp"

namespace {

using namespace clsweep;

class Script {
 public:
  void obey(const std::string& command, const std::string& operand) {
    const double start = now();
    if (command == "run") {
      run(operand, queue_, false);
    } else if (command == "add") {
      run(operand, unordered_.get(), true);
    } else if (command == "plan" || command == "rerun" || command == "refresh") {
      if (command == "plan") planned_ = operand;
      const Product product(application_, planned_);
      if (command == "plan") plan_ = library_.plan(queue_, product.desc);
      if (command == "refresh") plan_->refresh();
      plan_->run(queue_, product.args);
      check(product);
      std::cout << plan_->info().family << ' ' << plan_->info().match;
    } else if (command == "span") {
      const Range range = parse_range(operand);
      GemmDesc desc = desc_of(std::get<Gemm>(range.largest), dense_call(range.largest));
      desc.min_m = range.least[0];
      plan_ = library_.plan(queue_, desc);
      if (desc.constant == CLSWEEP_CONSTANT_B)
        plan_->prepare(queue_, PrepareArgs(Product(application_, to_string(range.largest)).args.b));
      std::cout << plan_->info().family;
    } else if (command == "part") {
      Product product(application_, operand);
      if (product.desc.constant == CLSWEEP_CONSTANT_B) product.args.b = nullptr;
      product.args.m = product.desc.m;
      plan_->run(queue_, product.args);
      check(product);
      std::cout << now() - start;
    } else if (command == "wait") {
      std::cout << library_.wait_for_server(std::stoi(operand));
    } else if (command == "destroy") {
      library_ = Handle();
      std::cout << now() - start;
    } else if (command == "fork") {
      run_child();
    } else if (command == "plug-in") {
      run_plug_in(operand);
    } else if (command == "batch") {
      run_batch(operand);
    } else if (command == "scale") {
      auto* const scale =
          routine_in<decltype(clblast::CLBlastSscal)>(load(operand), "CLBlastSscal");
      std::cout << static_cast<int>(scale(6, 7, nullptr, 0, 1, &queue_, nullptr));
    } else {
      std::exit(command == "exit" ? 0 : 2);
    }
    std::cout << '\n' << std::flush;
  }

 private:
  void check(const Operands& operands) const {
    if (const auto fault = operands.fault(queue_); !fault.empty()) throw std::runtime_error(fault);
  }

  void run(const std::string& problem, cl_command_queue queue, bool accumulates) const {
    const auto timed = [&](const Operands& operands, const auto& call) {
      const double start = now();
      call();
      std::cout << now() - start;
      clFinish(queue);
      check(operands);
    };
    if (problem.starts_with("conv")) {
      const Convolution conv(application_, problem, 0, accumulates);
      timed(conv, [&] { library_.conv(queue, conv.desc, conv.args); });
    } else {
      const Product product(application_, problem, 0, accumulates);
      timed(product, [&] { library_.gemm(queue, product.desc, product.args); });
    }
  }

  void run_child() {
    const pid_t child = fork();
    if (child == 0) {
      const bool refused = clsweep_wait_for_server(library_.get(), 0) != CLSWEEP_OK;
      std::cout << (refused ? clsweep_last_error() : "ok") << std::flush;
      if (refused) library_ = Handle();
      std::exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (status != 0) throw std::runtime_error("the child failed");
  }

  static void* load(const std::string& file) {
    void* const plug_in = dlopen(file.c_str(), RTLD_NOW);
    if (plug_in == nullptr) throw std::runtime_error(dlerror());
    return plug_in;
  }

  template <typename Routine>
  static Routine* routine_in(void* plug_in, const char* name) {
    void* const found = dlsym(plug_in, name);
    if (found == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Routine*>(found);
  }

  void run_plug_in(const std::string& file) {
    const Product product(application_, "gemm m=8 n=8 k=8");
    void* const plug_in = load(file);
    const auto status = routine_in<decltype(clblast::CLBlastSgemm)>(plug_in, "CLBlastSgemm")(
        clblast::Layout::row_major, clblast::Transpose::no, clblast::Transpose::no, 8, 8, 8,
        static_cast<float>(product.args.alpha), product.args.a, 0, 8, product.args.b, 0, 8, 0,
        product.args.c, 0, 8, &queue_, nullptr);
    std::cout << static_cast<int>(status);
    dlclose(plug_in);
    if (status == clblast::StatusCode::success) check(product);
  }

  void run_batch(const std::string& file) {
    const Product product(application_, "gemm m=8 n=8 k=8 batch=3");
    const std::array<std::size_t, 3> at{0, 128, 64};
    const std::array<float, 3> ones{1, 1, 1};
    const std::array<float, 3> zeros{};
    const auto status =
        routine_in<decltype(clblast::CLBlastSgemmBatched)>(load(file), "CLBlastSgemmBatched")(
            clblast::Layout::row_major, clblast::Transpose::no, clblast::Transpose::no, 8, 8, 8,
            ones.data(), product.args.a, at.data(), 8, product.args.b, at.data(), 8, zeros.data(),
            product.args.c, at.data(), 8, 3, &queue_, nullptr);
    std::cout << static_cast<int>(status);
    clFinish(queue_);
  }

  Application application_;
  cl_command_queue queue_ = application_.queue.get();
  opencl::Queue unordered_ = application_.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Handle library_;
  std::string planned_;
  std::optional<PlanHandle> plan_;
};

}  // namespace

int main() try {
  Script script;
  for (std::string line; std::getline(std::cin, line);) {
    const std::size_t space = line.find(' ');
    script.obey(line.substr(0, space), line.substr(space + 1));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
