#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/ggml/product.hpp"

namespace clsweep::ggml {

using Plan = std::shared_ptr<clsweep_plan_s>;

// The weights that have a place on the device, each in a plan of its own. Safe from many threads.
class Weights {
 public:
  explicit Weights(const Accelerator& accelerator) : accelerator_(accelerator) {}

  // Whether B is a weight in one of our buffers, which tell us of changes, and suits a plan.
  [[nodiscard]] bool can_hold(const Product& product) const;

  // Sets room aside for the product's B, if it has none yet. False if it does not fit.
  bool admit(const Product& product);
  // The same for a model that is being loaded, whose tensors have only names so far. The CPU back
  // end can still lay out those that are refused now in its own way.
  bool promise(const Product& product);

  // Prepares B at its first use. Null if it was refused, or if the device has no room after all.
  Plan plan_for(const Product& product, const cl::CommandQueue& queue);

  // For memory that has changed or gone.
  void forget(const void* start, std::size_t bytes);

 private:
  struct Key {
    explicit Key(const ggml_tensor& tensor);
    auto operator<=>(const Key&) const = default;

    std::uintptr_t address;
    std::size_t bytes;
    std::int64_t k;
    ggml_type type;
  };

  struct Entry {
    bool is_admitted;
    Plan plan;
  };

  Entry& entry_for(const Product& product);
  [[nodiscard]] Plan prepared(const Product& product, const cl::CommandQueue& queue) const;
  void tell_of_overflow(const Product& product, std::string_view reason);

  const Accelerator& accelerator_;
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
  std::size_t admitted_bytes_ = 0;
  std::map<std::string, std::size_t> promised_;  // bytes, by name
  bool has_told_ = false;
};

}  // namespace clsweep::ggml
