#include "wire/json_stream.hpp"

#include <fmt/core.h>

namespace clsweep {
namespace {

constexpr std::size_t max_value_bytes = 64 << 20;

}  // namespace

void JsonStream::read(const std::string& name, ByteSource source,
                      const std::function<void(JsonStream&)>& walk) {
  JsonStream stream(std::move(source));
  try {
    walk(stream);
  } catch (const InputError& error) {
    if (stream.in_source_) throw;
    throw InputError(fmt::format("{}:{}:{}: {}", name, stream.blamed_.line, stream.blamed_.column,
                                 error.what()));
  }
}

bool JsonStream::fill() {
  if (!rest_.empty()) return true;
  in_source_ = true;
  rest_ = source_();
  in_source_ = false;
  return !rest_.empty();
}

void JsonStream::advance(std::size_t bytes) {
  std::string_view passed = rest_.substr(0, bytes);
  for (std::size_t end = 0; (end = passed.find('\n')) != std::string_view::npos;) {
    next_ = {next_.line + 1, 1};
    passed.remove_prefix(end + 1);
  }
  next_.column += passed.size();
  rest_.remove_prefix(bytes);
}

bool JsonStream::skip_blanks() {
  while (fill()) {
    advance(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.empty()) break;
  }
  blamed_ = next_;
  return !rest_.empty();
}

char JsonStream::peek() {
  if (!skip_blanks()) throw CutOff("not valid JSON: it is cut off");
  return rest_.front();
}

bool JsonStream::take(char sign) {
  if (peek() != sign) return false;
  advance(1);
  return true;
}

void JsonStream::expect(char sign, std::string_view what) {
  if (!take(sign)) throw InputError(fmt::format("{} '{}'", what, sign));
}

void JsonStream::each_member(const std::function<void(const std::string&)>& visit) {
  expect('{', "not valid JSON, or not an object: expected");
  if (take('}')) return;
  do {
    const json::value key = value();
    if (!key.is_string()) throw InputError("not valid JSON: expected a field's name");
    expect(':', "not valid JSON: expected");
    visit(std::string(key.get_string()));
  } while (take(','));
  expect('}', "not valid JSON: expected ',' or");
}

void JsonStream::each_element(const std::function<void()>& visit) {
  expect('[', "not valid JSON, or not a list: expected");
  if (take(']')) return;
  do {
    visit();
  } while (take(','));
  expect(']', "not valid JSON: expected ',' or");
}

json::value JsonStream::value() {
  peek();
  parser_.reset();
  text_.clear();
  do {
    if (!fill()) {
      blamed_ = next_;
      throw CutOff("not valid JSON: it is cut off");
    }
    json::error_code error;
    const std::size_t used = parser_.write_some(rest_.data(), rest_.size(), error);
    text_.append(rest_.substr(0, used));
    advance(used);
    if (error) {
      blamed_ = next_;
      throw InputError("not valid JSON: " + error.message());
    }
    if (text_.size() > max_value_bytes)
      throw InputError(fmt::format("one record takes more than {} MiB", max_value_bytes >> 20));
  } while (!parser_.done());
  return parser_.release();
}

void JsonStream::skip() {
  if (at_list()) return each_element([&] { value(); });
  if (peek() == '{') return each_member([&](const std::string&) { value(); });
  value();
}

void JsonStream::finish() {
  if (skip_blanks()) throw InputError("not valid JSON: more follows the document's end");
}

}  // namespace clsweep
