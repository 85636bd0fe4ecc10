#include "tuner/own/family.hpp"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>

#include "tuner/own/vocabulary.hpp"

namespace clsweep::own {
namespace {

using Kind = KernelArgument::Kind;

json::value with_keys_sorted(const json::value& value) {
  if (!value.is_object()) return value;
  std::map<std::string, json::value> members;
  for (const auto& member : value.get_object())
    members.emplace(member.key(), with_keys_sorted(member.value()));
  return json::object(members.begin(), members.end());
}

// Widening the search, or formatting the file, keeps what was found.
std::string fingerprint(json::value file, const std::vector<std::string>& code) {
  for (const char* key : {"parameters", "defaults"}) file.as_object().erase(key);
  std::string all = to_text(with_keys_sorted(file));
  for (const std::string& part : code) all += hash_of(part);
  return hash_of(all);
}

std::optional<std::string> untold(const std::vector<Unusual>& unusual,
                                  const Definition& definition) {
  for (const auto& [what, names] : unusual) {
    if (std::ranges::any_of(names,
                            [&](const auto& name) { return definition.names_used.contains(name); }))
      continue;
    return fmt::format("it cannot take {}, since its file never uses '{}'", what, names.front());
  }
  return std::nullopt;
}

std::int64_t value_of(const Expression& expression, const Values& values) {
  if (const auto value = expression(values)) return *value;
  throw Declined(fmt::format("'{}' divides by zero or overflows", expression.key()));
}

// What cannot be worked out counts as 0. Nothing if it speaks of the call, which is not yet known.
std::optional<Formula> formula_of(const Expression& expression, const Values& given,
                                  const std::map<std::string, Formula>& parameters) {
  std::vector<Formula> operands;
  for (const std::string& name : expression.names()) {
    if (!parameters.contains(name) && !given.contains(name)) return std::nullopt;
    operands.push_back(parameters.contains(name) ? parameters.at(name) : Formula(given.at(name)));
  }
  return Formula([&expression, operands](const Point& point) {
    std::vector<std::int64_t> values(operands.size());
    std::ranges::transform(operands, values.begin(), [&](const Formula& f) { return f(point); });
    return expression.with(values).value_or(0);
  });
}

Argument number_of(const KernelArgument& argument, const Values& values) {
  const std::int64_t value = value_of(*argument.value, values);
  if (argument.kind == Kind::int64) return value;
  if (!std::in_range<std::int32_t>(value))
    throw Declined(fmt::format("'{}' is {}, which is no int", argument.value->key(), value));
  if (argument.kind == Kind::int32) return static_cast<std::int32_t>(value);
  return LocalMemory{std::max<std::int64_t>(value, 1)};
}

template <typename Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace

OwnFamily::OwnFamily(const json::value& file, std::vector<std::string> code)
    : Family(Identity{read_definition(file).name, fingerprint(file, code)}),
      file_(file),
      definition_(read_definition(file)),
      code_(std::move(code)) {}

std::string OwnFamily::bundle() const {
  json::array code;
  for (const std::string& part : code_) code.emplace_back(boost::algorithm::hex(part));
  return to_text(json::object{{"file", file_}, {"code", code}});
}

std::shared_ptr<const Family> OwnFamily::from_bundle(std::string_view text) {
  const json::value bundle = parse_json(text);
  std::vector<std::string> code;
  for (const json::value& part : bundle.at("code").as_array())
    code.push_back(boost::algorithm::unhex(std::string(part.as_string())));
  return std::make_shared<OwnFamily>(bundle.at("file"), std::move(code));
}

Conventions OwnFamily::conventions() const {
  const auto takes = [&](Kind kind) {
    return std::ranges::count(definition_.arguments, kind, &KernelArgument::kind) > 0;
  };
  return {takes(Kind::alpha), takes(Kind::beta), false};
}

std::optional<std::string> OwnFamily::objection(const Problem& problem,
                                                const Device& device) const {
  if (problem.index() != definition_.operation.index()) return "it is for another operation";
  if (!definition_.modules.empty() && !device.takes_spirv) return "the device takes no SPIR-V";
  const Values values = problem_values(problem);
  for (const auto& [key, names] : choices_of(problem)) {
    if (!definition_.accepts.at(key).contains(values.at(key)))
      return fmt::format("its 'accepts' leaves out {}={}", key, names[values.at(key)]);
  }
  return untold(unusual_in(problem), definition_);
}

Space OwnFamily::space_for(const Values& given, const Device& device) const {
  Space space;
  std::map<std::string, Formula> parameters;
  for (const auto& parameter : definition_.parameters)
    parameters.emplace(parameter.name, space.parameter(parameter.name, parameter.values));
  for (const auto& [name, expression] : definition_.constraints) {
    if (const auto holds = formula_of(expression, given, parameters)) space.require(name, *holds);
  }
  Formula work_items = 1;
  for (std::size_t i = 0; i < definition_.global.size(); ++i) {
    const Formula global = *formula_of(definition_.global[i], given, parameters);
    space.require(fmt::format("'global[{}]' is from 1 to 2^32", i),
                  global >= 1 && global <= (std::int64_t{1} << 32));
    if (definition_.local.empty()) continue;
    const Formula local = *formula_of(definition_.local[i], given, parameters);
    // Each rule is asked only once those before it hold.
    space.require(fmt::format("'local[{}]' is from 1 to the device's limit", i),
                  local >= 1 && local <= device.max_group_size);
    space.require(fmt::format("'global[{0}]' is a multiple of 'local[{0}]'", i),
                  global % local == 0);
    work_items = work_items * local;
    space.require("the work-group fits the device", work_items <= device.max_group_size);
  }
  return space;
}

Answer OwnFamily::make_offer(const Problem& problem, const Device& device) const {
  if (const auto reason = objection(problem, device)) return Declined(*reason);
  Values given = problem_values(problem);
  given.merge(device_values(device));
  Offer offer{space_for(given, device), definition_.defaults};
  if (const auto reason = offer.space.objection(offer.default_config)) {
    std::mt19937_64 random;
    const auto other = offer.space.sample(random);
    if (!other) return Declined("no config was found that can run. As for the default, " + *reason);
    offer.default_config = offer.space.config_of(*other);
  }
  return offer;
}

ProgramSource OwnFamily::program_for(const Values& values) const {
  ProgramSource program{.options = definition_.options, .is_spirv = !definition_.modules.empty()};
  const std::int64_t module = definition_.module ? value_of(*definition_.module, values) : 0;
  if (module < 0 || module >= std::ssize(code_))
    throw Declined(
        fmt::format("'module' is {}, and must be from 0 to {}", module, code_.size() - 1));
  program.text = code_[module];
  for (const auto& [id, constant] : definition_.specializations) {
    const Argument number = number_of(constant, values);
    program.specializations[id] = constant.kind == Kind::int64
                                      ? bytes_of(std::get<std::int64_t>(number))
                                      : bytes_of(std::get<std::int32_t>(number));
  }
  if (program.is_spirv) return program;
  const auto define = [&](const std::string& name, std::int64_t value) {
    program.options += fmt::format("{}-D{}={}", program.options.empty() ? "" : " ", name, value);
  };
  for (const auto& parameter : definition_.parameters)
    define(parameter.name, values.at(parameter.name));
  for (const auto& [name, expression] : definition_.defines)
    define(name, value_of(expression, values));
  return program;
}

Plan OwnFamily::make_plan(const Problem& problem, const Call& call, const Device& device,
                          const Config& config) const {
  if (const auto reason = untold(unusual_in(problem, call), definition_)) throw Declined(*reason);
  Values values(config.begin(), config.end());
  for (Values more : {problem_values(problem), device_values(device), call_values(problem, call)})
    values.merge(more);
  for (const auto& [name, expression] : definition_.constraints) {
    if (expression(values).value_or(0) == 0) throw Declined("it breaks the rule that " + name);
  }

  Launch launch{.program = program_for(values), .kernel = definition_.entry};
  Grid& grid = launch.own_grid.emplace();
  for (const Expression& size : definition_.global) grid.global.push_back(value_of(size, values));
  for (const Expression& size : definition_.local) grid.local.push_back(value_of(size, values));
  for (const KernelArgument& argument : definition_.arguments) {
    if (argument.value) {
      launch.arguments.push_back(number_of(argument, values));
    } else if (argument.kind == Kind::buffer) {
      // Not every driver takes a null buffer, so A stands in for an absent bias.
      const Role role = buffers_of(problem).at(argument.buffer);
      launch.arguments.emplace_back(tensor(problem, role).count == 0 ? Role::a : role);
    } else {
      launch.arguments.emplace_back(argument.kind == Kind::alpha  ? Scalar::alpha
                                    : argument.kind == Kind::beta ? Scalar::beta
                                                                  : Scalar::slope);
    }
  }
  const Type output = tensor(problem, Role::c).type;
  return {.launches = {launch},
          .scalar_type = output == Type::f64 || output == Type::i32 ? output : Type::f32};
}

}  // namespace clsweep::own
