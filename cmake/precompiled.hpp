// What most files include. Each still names what it uses, since other compilers do without this.

// In a debug build, fmt's `optimize` pragma would outlast a precompiled header, and break Eigen.
#define FMT_GCC_PRAGMA(pragma)
#include <fmt/format.h>

#include <algorithm>
#include <boost/json/value.hpp>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <thread>
#include <variant>
