// Walks a JSON document that is too large to hold, and parses its parts one at a time.
#pragma once

#include <boost/json/stream_parser.hpp>
#include <functional>

#include "wire/json.hpp"

namespace clsweep {

// Gives the next bytes, which last until it is called again, or none at the end.
using ByteSource = std::function<std::string_view()>;

class JsonStream {
 public:
  // The bytes ended before the document did.
  class CutOff : public InputError {
   public:
    using InputError::InputError;
  };

  // Runs `walk`. An InputError gains the name, line and column, unless it is the source's own.
  static void read(const std::string& name, ByteSource source,
                   const std::function<void(JsonStream&)>& walk);

  // Of the object or list that comes next. The visitor must consume one value.
  void each_member(const std::function<void(const std::string& key)>& visit);
  void each_element(const std::function<void()>& visit);
  [[nodiscard]] bool at_list() { return peek() == '['; }

  // Parses the next value whole.
  json::value value();
  // Of that value.
  [[nodiscard]] const std::string& text() const { return text_; }
  void skip();
  // Throws unless only blanks are left.
  void finish();

 private:
  struct Place {
    std::size_t line = 1;
    std::size_t column = 1;
  };

  explicit JsonStream(ByteSource source) : source_(std::move(source)) {}

  bool fill();
  void advance(std::size_t bytes);
  bool skip_blanks();
  char peek();
  bool take(char sign);
  void expect(char sign, std::string_view what);

  ByteSource source_;
  bool in_source_ = false;
  std::string_view rest_;
  Place next_;
  Place blamed_;  // the start of the last value or sign, or a mistake in its syntax
  json::stream_parser parser_;
  std::string text_;
};

}  // namespace clsweep
