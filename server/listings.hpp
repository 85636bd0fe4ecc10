#pragma once

#include <set>

#include "kernels/family.hpp"
#include "server/database.hpp"
#include "server/messages.hpp"

namespace clsweep {

// Each device's whole list of results. Running applications ask for it again and again, so it is
// kept, and only the results that change are made anew. For any thread.
class Listings {
 public:
  explicit Listings(const Database& database) : reader_(database) {}

  HttpResponse of(const Device& device, const Families& families);
  // Its tuned ranges, and the families that a plan's cost model may choose from.
  HttpResponse ranges_of(const Device& device, const Families& families);

 private:
  struct Listing {
    std::string target;
    SharedText body;
    std::string etag;
    std::map<std::string, std::string_view> results;  // by problem, within the body
    std::set<std::string> outdated;                   // without the key const
    SharedText ranges;
    std::string ranges_etag;
  };

  Listing& current(const Device& device, const Families& families);
  void note_changes();
  void rebuild(Listing& listing, const Device& device, const Families& families);

  std::mutex mutex_;
  Reader reader_;
  std::map<std::string, Listing> listings_;  // by the device's id and the families' hashes
};

}  // namespace clsweep
