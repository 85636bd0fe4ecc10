#include "server/access.hpp"

#include <boost/url/parse.hpp>

#include "os/text.hpp"

namespace clsweep {
namespace {

namespace urls = boost::urls;

// In a time that does not tell how much of a guess was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

bool carries(const HttpRequest& request, const std::string& token) {
  constexpr std::string_view scheme = "bearer ";
  const std::string& given = request.authorization;
  return lower_case(given.substr(0, scheme.size())) == scheme &&
         is_same_secret(std::string_view(given).substr(scheme.size()), token);
}

bool names_loopback(const urls::authority_view& authority) {
  switch (authority.host_type()) {
    case urls::host_type::ipv4:
      return authority.host_ipv4_address().is_loopback();
    case urls::host_type::ipv6:
      return authority.host_ipv6_address().is_loopback();
    default:
      return lower_case(authority.host()) == "localhost";
  }
}

// A browser names the page's origin in every request whose answer a foreign page could read, and in
// every write. Behind a proxy that changes Host, only its own verdict is of use.
void refuse_other_origins(const HttpRequest& request) {
  if (request.fetch_site == "same-origin") return;
  const bool foreign = request.origin.empty()
                           ? !request.reads() && request.fetch_site.ends_with("-site")
                           : !request.origin.ends_with("://" + request.host);
  if (foreign) throw HttpError(403, "pages from another origin may not use this daemon");
}

// A web page can reach this machine under a name of its own, and is then of the same origin.
void refuse_other_hosts(const HttpRequest& request, const AccessRules& rules) {
  if (request.host.empty()) return;
  const auto authority = urls::parse_authority(request.host);
  if (authority && names_loopback(*authority)) return;
  if (rules.token.empty())
    throw HttpError(403, "without a token, the Host header must name loopback");
  if (authority && (authority->host_type() != urls::host_type::name ||
                    rules.host_names.contains(lower_case(authority->host())))) {
    return;
  }
  throw HttpError(
      403, "open reads need the Host header to be an address, or a name given with --host-name");
}

}  // namespace

bool is_loopback(const std::string& host) {
  const std::string text = contains(host, ":") ? "[" + host + "]" : host;
  const auto authority = urls::parse_authority(text);
  return authority && names_loopback(*authority);
}

void AccessRules::check(const HttpRequest& request) const {
  refuse_other_origins(request);
  if (!token.empty()) {
    if (carries(request, token)) return;
    if (!open_reads || !request.reads()) throw HttpError(401, "send 'Authorization: Bearer TOKEN'");
  }
  refuse_other_hosts(request, *this);
}

void AccessRules::check_public(const HttpRequest& request) const {
  if (token.empty()) refuse_other_hosts(request, *this);
}

}  // namespace clsweep
