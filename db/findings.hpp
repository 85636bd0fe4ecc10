// How far each kind of failure reaches. docs/tuning.md has the same as a table.
#pragma once

#include "wire/records.hpp"

namespace clsweep {

enum class Reach : std::uint8_t {
  nothing,  // it is no failure
  attempt,  // the machine may have been short of memory, busy or paused
  program,  // a build or a launch was refused
  config,   // at every size
};

// It reads the message too, so what earlier releases stored is judged by today's rules.
Reach reach_of(const Trial& trial);

// Of two trials of one subject, one that weighs less never replaces the other.
int weight_of(const Trial& trial);

// The message of a trial whose config was a winner until a faster one came. It serves again if that
// one turns out wrong.
inline constexpr std::string_view former_winner_mark = "it was a winner";

// Starts the message of a config that failed on a call other than its own problem's.
inline constexpr std::string_view other_call_prefix = "on ";

// The row that stands for a trial while it runs, given the subject's row so far.
Trial started_trial(const Subject& subject, const std::optional<Trial>& before);
// Whether this machine restarted under the trial twice, or some machine has recorded that.
bool freezes_its_machine(const Trial& trial);
// That finding in a form that other machines believe.
Trial frozen_trial(const Subject& subject);

}  // namespace clsweep
