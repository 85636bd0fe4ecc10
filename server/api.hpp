#pragma once

#include "db/store.hpp"
#include "server/messages.hpp"

namespace clsweep {

// The daemon's routes.
class Api {
 public:
  // With a token, every request must carry it. Without one, only this machine's names are served.
  Api(std::vector<Device> local_devices, fs::path database, std::string token);

  [[nodiscard]] HttpResponse handle(const HttpRequest& request) const;

 private:
  using Query = std::map<std::string, std::string>;

  [[nodiscard]] std::optional<HttpResponse> refusal(const HttpRequest& request) const;
  [[nodiscard]] HttpResponse route(const HttpRequest& request) const;
  [[nodiscard]] HttpResponse configs(const HttpRequest& request, Query query) const;
  // This machine's, then those that only the database knows.
  [[nodiscard]] std::vector<Device> known_devices(const Store& store) const;

  std::vector<Device> local_devices_;
  fs::path database_;
  std::string token_;
};

}  // namespace clsweep
