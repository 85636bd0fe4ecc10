// Boost's compiled parts, built here so that only its headers are needed.
#include <boost/json/src.hpp>
#include <boost/url/src.hpp>
