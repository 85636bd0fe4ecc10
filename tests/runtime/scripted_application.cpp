// An application that does what its input says, and answers each line with one. It checks every
// result, and ends at a wrong one.
//
//   run PROBLEM     a single call; answers the seconds that the call took
//   plan PROBLEM    makes the plan, and runs it; answers its family and match
//   rerun, refresh  the same after nothing, and after a refresh
//   wait MS         clsweep_wait_for_server; answers 1 or 0
//   destroy         replaces the handle; answers the seconds that took
//   fork            a child uses the handle and exits; answers what it was told
//   plug-in FILE    loads the drop-in, multiplies 8 x 8 x 8 and unloads it; answers the status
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
      run(operand);
    } else if (command == "plan" || command == "rerun" || command == "refresh") {
      if (command == "plan") planned_ = operand;
      const Product product(application_, planned_);
      if (command == "plan") plan_ = library_.plan(queue_, product.desc);
      if (command == "refresh") plan_->refresh();
      plan_->run(queue_, product.args);
      check(product);
      std::cout << plan_->info().family << ' ' << plan_->info().match;
    } else if (command == "wait") {
      std::cout << library_.wait_for_server(std::stoi(operand));
    } else if (command == "destroy") {
      library_ = Handle();
      std::cout << now() - start;
    } else if (command == "fork") {
      run_child();
    } else if (command == "plug-in") {
      run_plug_in(operand);
    } else {
      std::exit(command == "exit" ? 0 : 2);
    }
    std::cout << '\n' << std::flush;
  }

 private:
  void check(const Operands& operands) const {
    if (const auto fault = operands.fault(queue_); !fault.empty()) throw std::runtime_error(fault);
  }

  void run(const std::string& problem) const {
    double start = 0;
    if (problem.starts_with("conv")) {
      const Convolution conv(application_, problem);
      start = now();
      library_.conv(queue_, conv.desc, conv.args);
      std::cout << now() - start;
      check(conv);
    } else {
      const Product product(application_, problem);
      start = now();
      library_.gemm(queue_, product.desc, product.args);
      std::cout << now() - start;
      check(product);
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

  void run_plug_in(const std::string& file) {
    const Product product(application_, "gemm m=8 n=8 k=8");
    void* const plug_in = dlopen(file.c_str(), RTLD_NOW);
    if (plug_in == nullptr) throw std::runtime_error(dlerror());
    auto* const gemm =
        reinterpret_cast<decltype(&clblast::CLBlastSgemm)>(dlsym(plug_in, "CLBlastSgemm"));
    std::cout << static_cast<int>(
        gemm(clblast::Layout::row_major, clblast::Transpose::no, clblast::Transpose::no, 8, 8, 8,
             static_cast<float>(product.args.alpha), product.args.a, 0, 8, product.args.b, 0, 8, 0,
             product.args.c, 0, 8, &queue_, nullptr));
    dlclose(plug_in);
    check(product);
  }

  Application application_;
  cl_command_queue queue_ = application_.queue.get();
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
