// The end of a sweep: each problem's finalists race, and its winner is checked on other shapes.
#pragma once

#include <list>

#include "tuner/sweep/builder.hpp"
#include "tuner/sweep/referee.hpp"

namespace clsweep {

// An estimate, for deciding when the search must stop.
double finals_seconds(const std::list<Contest>& contests, const Builder& builder);

// Cut short, it leaves every stored winner checked on its own problem at least.
void hold_finals(std::list<Contest>& contests, Referee& referee, Builder& builder,
                 const Device& device, double deadline);

}  // namespace clsweep
