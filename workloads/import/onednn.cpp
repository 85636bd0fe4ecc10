// What ONEDNN_VERBOSE=1 makes an application print. Its problems are benchdnn's descriptors, so
// each line is put into benchdnn's options.
#include <fmt/core.h>

#include "workloads/import/benchdnn.hpp"

namespace clsweep {
namespace {

constexpr std::string_view verbose_mark = "dnn_verbose,";
constexpr std::string_view older_verbose_mark = "dnnl_verbose,";

// The fields that follow "exec". Those before it depend on the release and the settings.
enum VerboseField : std::uint8_t {
  verbose_primitive = 2,
  verbose_direction = 4,
  verbose_tensors,
  verbose_attributes,
  verbose_problem = 8,
  verbose_time
};

// Such as src:f16::blocked:acdb::f0; older releases write src_f16::blocked:acdb:f0.
struct LoggedTensor {
  std::string_view type = "undef";
  std::string_view tag = "any";
  std::string_view mask;
};

LoggedTensor logged_tensor(std::string_view tensors, std::string_view name) {
  for (std::string_view word : words_in(tensors)) {
    if (word.starts_with("diff_")) word.remove_prefix(5);
    if (!word.starts_with(name)) continue;
    const Pieces parts = split(word.substr(std::min(name.size() + 1, word.size())), ':');
    if (parts.size() < 4) break;
    // A capital marks a blocked layout, which oneDNN chose for its own kernels.
    const bool plain = !parts[3].empty() && parts[3] == lower_case(std::string(parts[3]));
    const auto mask = word.rfind("_mask");
    return {parts[0], plain ? parts[3] : "any",
            mask != std::string_view::npos ? word.substr(mask + 5) : ""};
  }
  return {};
}

std::string_view direction_option(std::string_view logged, bool bias) {
  if (logged == "backward_data") return "bwd_d";
  if (logged == "backward_weights") return bias ? "bwd_wb" : "bwd_w";
  return "fwd_d";
}

void read_execution(std::span<const std::string_view> fields, Import& import) {
  static const std::map<std::string_view, std::string_view> drivers{{"convolution", "conv"},
                                                                    {"deconvolution", "deconv"},
                                                                    {"matmul", "matmul"},
                                                                    {"inner_product", "ip"}};
  if (fields.size() <= verbose_time) throw InputError("too few fields");
  const auto driver = drivers.find(fields[verbose_primitive]);
  if (driver == drivers.end())
    throw Inexpressible(fmt::format("the primitive {:.40}", fields[verbose_primitive]));
  const auto tensor = [&](std::string_view name) {
    return logged_tensor(fields[verbose_tensors], name);
  };
  const LoggedTensor source = tensor("src");
  const LoggedTensor weights = tensor("wei");
  const LoggedTensor bias = tensor("bia");
  const LoggedTensor result = tensor("dst");
  const std::string types = fmt::format("{}:{}:{}", source.type, weights.type, result.type);
  benchdnn::Options options;
  options.set("dt", types);
  options.set("dir", direction_option(fields[verbose_direction], bias.type != "undef"));
  options.set("stag", source.tag);
  options.set("wtag", weights.tag);
  options.set("dtag", result.tag);
  options.set("bia-dt", bias.type);
  options.set("bia_mask", bias.mask);
  for (const std::string_view attribute : words_in(fields[verbose_attributes])) {
    const auto colon = attribute.find(':');
    if (colon != std::string_view::npos)
      options.set(attribute.substr(0, colon), attribute.substr(colon + 1));
  }
  import.add(benchdnn::problem_from(driver->second, fields[verbose_problem], options, import));
}

}  // namespace

bool is_onednn_line(std::string_view line) {
  return contains(line, verbose_mark) || contains(line, older_verbose_mark);
}

void read_onednn_line(std::string_view line, Import& import) {
  const Pieces fields = split(line, ',');
  const auto exec = std::ranges::find(fields, "exec");
  // A graph's partitions log their primitives too.
  if (exec == fields.end() || (exec != fields.begin() && exec[-1] == "graph")) return;
  try {
    read_execution({exec, fields.end()}, import);
  } catch (const Inexpressible&) {
    throw;
  } catch (const InputError& error) {
    throw Inexpressible(fmt::format("the line is cut off or garbled: {}", error.what()));
  }
}

}  // namespace clsweep
