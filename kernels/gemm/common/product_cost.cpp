#include "kernels/gemm/common/product_cost.hpp"

#include "kernels/gemm/common/dot.hpp"
#include "kernels/gemm/weights/weights.hpp"

namespace clsweep::gemm {
namespace {

// Of one unit of a GPU. Makers differ little in these.
constexpr double registers_of_a_unit = 65'536;
constexpr double most_work_items = 2048;
constexpr double fewest_work_items = 32;
constexpr double loaded_bytes_a_cycle = 60;
// All units tend to store at the same time.
constexpr double stored_bytes_a_cycle = 10;

double multiply_add_of(Type type, const Rates& rates) {
  return type == Type::f64 ? 1 / rates.f64_share : type == Type::i8 ? 2 : 1;
}

}  // namespace

ProductCost::ProductCost(const Gemm& problem, const Device& device, Operands operands)
    : problem_(problem),
      reads_memory_(operands == Operands::strided),
      rates_(rates_of(device)),
      supply_(reads_memory_ ? supply_of(rates_, problem) : supply_of(rates_, 0)),
      most_joined_bytes_(most_joined_bytes(device)),
      element_bytes_(real(size_of(problem.type))),
      multiply_add_(multiply_add_of(problem.type, rates_)),
      a_bytes_(tensor(problem, Role::a).bytes()),
      b_bytes_(tensor(problem, Role::b).bytes()),
      c_bytes_(tensor(problem, Role::c).bytes()),
      a_element_bytes_(a_bytes_ / tensor(problem, Role::a).elements()),
      b_element_bytes_(b_bytes_ / tensor(problem, Role::b).elements()),
      sums_bytes_(tensor(problem, Role::c).elements() * real(size_of(sum_type(problem.type)))) {}

double ProductCost::multiply_add(std::int64_t dot) const {
  return rates_.is_cpu ? multiply_add_ : multiply_add_ / real(dot_depth(problem_.type, dot));
}

double ProductCost::decoding(Role role) const {
  const bool is_coded =
      problem_.weights != Weights::none && (role == Role::a) == problem_.a_is_weights;
  return is_coded ? decoding_instructions(problem_.weights_type()) : 0;
}

double ProductCost::resident_groups(const Tiling& tiling) const {
  if (rates_.is_cpu) return 1;
  const double items = std::max(tiling.work_items, fewest_work_items);
  return std::max(std::floor(std::min({tiling.most_resident, most_work_items / items,
                                       registers_of_a_unit / (items * tiling.registers),
                                       rates_.local_bytes / (tiling.local_bytes + 1)})),
                  1.0);
}

// Of so many work-groups that share one unit, from their start to their end.
double ProductCost::wave_us(const Tiling& tiling, double groups, double steps) const {
  constexpr double instructions_for_an_output = 4;
  if (groups == 0) return 0;
  const double items = groups * tiling.work_items;
  const double idling = rates_.is_cpu ? 1 : 1 + tiling.items_for_half_speed / items;
  const double rows = real(std::min(tiling.tile_m, problem_.m));
  const double columns = real(std::min(tiling.tile_n, problem_.n));
  const double latency = supply_.latency_us * rates_.cycles_per_us;

  const double fetched =
      groups * (rows * a_element_bytes_ + columns * b_element_bytes_) * real(tiling.step);
  const double step =
      overlapped(groups * tiling.step_cycles * idling, fetched / loaded_bytes_a_cycle,
                 std::max(latency / tiling.steps_ahead, tiling.least_step_cycles));
  const double output_bytes = tiling.split > 1 ? 4 : element_bytes_;
  const double storing =
      rows * columns *
      (instructions_for_an_output * idling / rates_.lanes + output_bytes / stored_bytes_a_cycle);
  // One work-group's stores go on while another multiplies.
  const double ending = (tiling.tile_cycles + storing) * (groups + 1) / 2;
  return (latency + steps * step + ending) / rates_.cycles_per_us;
}

// Operands that the cache cannot hold are read again by each wave of tiles.
double ProductCost::traffic_bytes(const Tiling& tiling, double tiles_at_once) const {
  const double down = real(ceil_div(problem_.m, tiling.tile_m));
  const double across = real(ceil_div(problem_.n, tiling.tile_n));
  const double rows = std::min(down, std::max(real(tiling.band), tiles_at_once / across));
  const double columns = std::clamp(tiles_at_once / rows, 1.0, across);
  const auto read = [&](double bytes, double times) {
    return 2 * bytes <= rates_.cache_bytes * real(problem_.batch) ? bytes : bytes * times;
  };
  return tiling.a_traffic * read(a_bytes_, across / columns) +
         tiling.b_traffic * read(b_bytes_, down / rows) + c_bytes_;
}

bool ProductCost::joins(const Tiling& tiling) const {
  const std::int64_t bytes = tiling.tile_m * tiling.tile_n * size_of(sum_type(problem_.type));
  return tiling.can_join && tiling.split > 1 && tiling.split * bytes <= most_joined_bytes_;
}

// Nothing hides this for the last tiles.
double ProductCost::joining_us(const Tiling& tiling, double parts) const {
  constexpr double trips_to_meet = 6, trips_for_a_part = 0.2;
  const double bytes =
      real(std::min(tiling.tile_m, problem_.m) * tiling.tile_n * size_of(sum_type(problem_.type)));
  return (trips_to_meet + parts * trips_for_a_part) * supply_of(rates_, 0).latency_us +
         (1 + parts) / 2 * bytes / loaded_bytes_a_cycle / rates_.cycles_per_us;
}

double ProductCost::time_us(const Tiling& tiling) const {
  const std::int64_t steps = ceil_div(ceil_div(problem_.k, tiling.split), tiling.step);
  const double parts = real(ceil_div(problem_.k, steps * tiling.step));
  const double tiles = real(ceil_div(problem_.m, tiling.tile_m)) *
                       real(ceil_div(problem_.n, tiling.tile_n)) * real(problem_.batch) * parts;
  const double resident = resident_groups(tiling);
  const double on_busiest_unit = std::ceil(tiles / rates_.units);
  const double whole_waves = std::floor(on_busiest_unit / resident);
  const bool joined = joins(tiling);
  const double work = whole_waves * wave_us(tiling, resident, real(steps)) +
                      wave_us(tiling, on_busiest_unit - whole_waves * resident, real(steps));
  // Parts are written and read, and push the operands out of the cache.
  const double parts_bytes = joined ? 4 * parts * sums_bytes_ : 0;
  const double bytes =
      reads_memory_ ? traffic_bytes(tiling, resident * rates_.units) + parts_bytes : 0;
  return with_launch_us(rates_, tiling.start_us + overlapped(work, bytes / supply_.bytes_per_us) +
                                    (joined ? joining_us(tiling, parts) : 0)) +
         (tiling.split > 1 && !joined ? reduction_us(parts) : 0);
}

double ProductCost::packing_us(bool a, bool b) const {
  constexpr double instructions_for_an_element = 10;
  const double bytes = (a ? a_bytes_ : 0) + (b ? b_bytes_ : 0);
  if (bytes == 0) return 0;
  return simple_launch_us(rates_, instructions_for_an_element * bytes / element_bytes_, 2 * bytes);
}

double ProductCost::reduction_us(double parts) const {
  constexpr double instructions_for_a_byte = 0.3;
  constexpr double parts_read_at_once = 64;
  const double bytes = (2 * parts + 1) * sums_bytes_;
  return simple_launch_us(rates_, instructions_for_a_byte * bytes, bytes) +
         supply_.latency_us * parts / parts_read_at_once;
}

bool a_is_aligned(const Gemm& problem, std::int64_t elements) {
  return problem.constant == Constant::a ||
         (problem.a_transposed ? problem.m : problem.k) % elements == 0;
}

bool b_is_aligned(const Gemm& problem, std::int64_t elements) {
  return problem.constant == Constant::b ||
         (problem.b_transposed ? problem.k : problem.n) % elements == 0;
}

}  // namespace clsweep::gemm
