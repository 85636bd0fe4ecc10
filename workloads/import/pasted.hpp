// Command lines and log lines as they are pasted from terminals, scripts, logs and web pages.
#pragma once

#include "workloads/import/import.hpp"

namespace clsweep {

struct PastedLine {
  std::size_t number = 0;
  std::int64_t count = 1;  // as `sort | uniq -c` puts in front
  std::string text;        // without that, and with the lines that continue it
};

// Passes over blank lines and comments.
void each_pasted_line(const Pieces& lines, const std::function<void(const PastedLine&)>& visit);

// Up to a # that starts a word outside quotes.
std::string_view without_comment(std::string_view text);

// What a program would be given.
struct PastedCommand {
  std::vector<std::string> words;  // without quotes, and up to the shell's own signs
  bool names_program = false;
};

// The words after the program's name; or, if that is not there, after any prompt.
PastedCommand command_in(std::string_view text, std::string_view program);

// Throws Inexpressible if the program is run twice, as where two threads' logs are mixed.
void require_one_command(std::string_view text, std::string_view program);

}  // namespace clsweep
