// Look-ups, answered from memory wherever they have been asked before.
#pragma once

#include <random>
#include <unordered_map>

#include "kernels/family.hpp"
#include "server/database.hpp"
#include "server/messages.hpp"

namespace clsweep {

// By its id or its target; with neither, the default one of this machine. Throws an HttpError.
Device find_device(const std::vector<Device>& local, const Store& store, const std::string& name);

// As the release with these `kernels` has them. Throws an InputError for a malformed list.
Families families_for(const Families& families, const std::optional<std::string>& kernels);

// Those that go by the name, or all. Throws an InputError if there is none.
Families families_named(const Families& families, const std::optional<std::string>& name);

// For one thread.
class Answers {
 public:
  struct Answer {
    SharedText body;
    std::string etag;
    const Device* device;
    Match match;
    Match loosest;        // up to its first built-in family
    std::size_t problem;  // the hash of its printed form, without the key const
  };

  Answers(const Database& database, const std::vector<Device>& local, std::size_t max_bytes);

  // By the request's very URL, so that nothing need be parsed. Null if it is not known.
  const Answer* recall(const std::string& url);
  const Answer& look_up(const std::string& url, const std::string& device,
                        const std::string& problem, const Families& families);

 private:
  void forget_what_changed();
  void make_room(std::size_t bytes);

  const Database& database_;
  const std::vector<Device>& local_;
  std::size_t max_bytes_;
  Reader reader_;
  double checked_at_ = 0;
  std::int64_t writes_seen_ = 0;
  std::map<std::string, Device> devices_;
  std::unordered_map<std::string, Answer> answers_;
  std::size_t bytes_ = 0;
  std::minstd_rand random_;
};

}  // namespace clsweep
