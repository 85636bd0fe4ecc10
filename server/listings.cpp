#include "server/listings.hpp"

#include "db/lineup.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "kernels/notation.hpp"
#include "kernels/versions.hpp"
#include "wire/json.hpp"

namespace clsweep {

Listings::Listing& Listings::current(const Device& device, const Families& families) {
  constexpr std::size_t max_kept_bytes = 64 << 20;
  note_changes();
  const std::string key = device.id + ' ' + to_string(versions_of(families));
  auto kept = listings_.extract(key);
  Listing listing = kept ? std::move(kept.mapped()) : Listing{device.target};
  if (!listing.body || !listing.outdated.empty()) {
    rebuild(listing, device, families);
    constexpr std::size_t least_bytes = 64 << 10;  // which bounds their number
    std::size_t bytes = listing.body->size();
    std::erase_if(listings_, [&](const auto& other) {
      const std::size_t ranges = other.second.ranges ? other.second.ranges->size() : 0;
      return (bytes += std::max(other.second.body->size() + ranges, least_bytes)) > max_kept_bytes;
    });
  }
  return listings_.emplace(key, std::move(listing)).first->second;
}

HttpResponse Listings::of(const Device& device, const Families& families) {
  const std::lock_guard lock(mutex_);
  const Listing& listing = current(device, families);
  return {.body = listing.body, .etag = listing.etag};
}

HttpResponse Listings::ranges_of(const Device& device, const Families& families) {
  const std::lock_guard lock(mutex_);
  Listing& listing = current(device, families);
  if (!listing.ranges) {
    const Store& store = reader_.store();
    const auto trusted = spotless_families(store, families, device);
    listing.ranges = shared(
        to_text(json::object{{"ranges", to_json_array(tuned_ranges(store, families, device))},
                             {"trusted", json::array(trusted.begin(), trusted.end())}}) +
        '\n');
    listing.ranges_etag = hash_of(*listing.ranges);
  }
  return {.body = listing.ranges, .etag = listing.ranges_etag};
}

void Listings::note_changes() {
  const auto changes = reader_.changes();
  if (!changes) return listings_.clear();
  for (const Change& change : *changes) {
    for (auto& [id, listing] : listings_) {
      if (listing.target != change.target) continue;
      listing.outdated.insert(without_key_const(change.problem));
      // A failure on one problem may rule out a default that all the others offer.
      if (change.problem.empty()) listing.results.clear();
    }
  }
}

void Listings::rebuild(Listing& listing, const Device& device, const Families& families) {
  const Store& store = reader_.store();
  std::string text = "[";
  std::map<std::string, std::pair<std::size_t, std::size_t>> positions;
  store.transaction(sqlite::Access::read, [&] {
    for (const std::string& problem : problems_with_winners(store, device.target)) {
      std::string part;
      const auto known = listing.results.find(problem);
      if (known != listing.results.end() &&
          !listing.outdated.contains(without_key_const(problem))) {
        part = known->second;
      } else if (const auto result = exact_result(store, families, device, problem)) {
        part = to_text(to_json(*result));
      } else {
        continue;
      }
      if (!positions.empty()) text += ',';
      positions[problem] = {text.size(), part.size()};
      text += part;
    }
  });
  text += "]\n";
  text.shrink_to_fit();
  listing = {.target = device.target, .etag = hash_of(text)};
  listing.body = shared(std::move(text));
  for (const auto& [problem, position] : positions) {
    listing.results[problem] =
        std::string_view(*listing.body).substr(position.first, position.second);
  }
}

}  // namespace clsweep
