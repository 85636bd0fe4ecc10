// What must hold for any input. scripts/fuzz searches for breaches, and fuzz_test.cpp keeps them.
#pragma once

#include "db/exchange.hpp"
#include "server/api.hpp"
#include "server/http_codec.hpp"
#include "tests/support/fixtures.hpp"
#include "wire/misses.hpp"

namespace clsweep::fuzz {

inline void require(bool holds, const std::string& breach) {
  if (!holds) throw std::logic_error(breach);
}

// Puts an awkward number in the place of one, or changes, drops or repeats a few bytes.
inline std::string mutated(std::string text, std::mt19937& random) {
  constexpr std::array numbers{"0",
                               "-1",
                               "1",
                               "3",
                               "65536",
                               "16777216",
                               "281474976710656",
                               "46341",
                               "2147483647",
                               "9223372036854775807",
                               "1e308"};
  const std::size_t place = random() % text.size();
  const std::size_t digit = text.find_first_of("0123456789", place);
  const auto kind = random() % 6;
  if (kind < 3 && digit != std::string::npos) {
    return text.replace(digit, text.find_first_not_of("0123456789", digit) - digit,
                        numbers.at(random() % numbers.size()));
  }
  if (kind == 3) return text.erase(place, 1 + random() % 4);
  if (kind == 4) return text.insert(place, text.substr(random() % text.size(), 8));
  text[place] = static_cast<char>(random());
  return text;
}

// Text is refused, or is a problem with one printed form that the families can reckon with.
// Returns whether it was one.
inline bool check_problem(std::string_view text) {
  std::vector<WorkloadEntry> entries;
  try {
    entries = parse_entries(text);
  } catch (const InputError&) {
    return false;
  }
  for (const WorkloadEntry& entry : entries) {
    require(parse_problem(to_string(entry)) == entry.problem,
            "the printed form is another problem");
    require(flops(entry.problem) > 0 && distance(entry.problem, entry.problem) == 0,
            "bad measures");
    for (const Device& device : {gpu(), cpu()})
      offers_for(built_in_families(), entry.problem, device);
  }
  return true;
}

inline std::vector<std::string> problem_seeds() {
  return {
      "gemm m=512 n=3072 k=768 type=f16 tb=1 bias=1 act=gelu count=3 name=x",
      "gemm m=1,n=2147483647,k=1 batch=1 layout=col type=i8 out=i8 ta=1 bias=m",
      "conv n=64 c=64 h=56 w=56 k=64 r=3 s=3 pad=1 pass=all type=bf16 layout=nhwc",
      "conv n=1 c=8 h=9 w=9 k=8 r=3 s=3 groups=8 stride=2x1 pad=1x0x2x3 dilation=2 pass=bwd-data"};
}

// A daemon without sockets or a scheduler.
class Daemon {
 public:
  // No request gets status 500, or JSON that does not parse. All that follows the headers is the
  // body, whatever length they give. Returns the status.
  unsigned check_request(std::string_view bytes) {
    RequestParser parser;
    std::string body;
    try {
      bytes.remove_prefix(parser.feed(bytes));
      if (!parser.is_header_done()) return 0;
      body = bytes;
      parser.limit_body(1 << 20);
      for (std::size_t used = 1; used > 0 && !parser.is_done(); bytes.remove_prefix(used)) {
        used = parser.feed(bytes);
      }
    } catch (const HttpError& error) {
      return error.status();
    }
    const HttpRequest request = parser.request();
    const HttpResponse response = answer(request, body);
    // What was stored must not break what is read next.
    if (!request.reads() && response.status < 300) read_all();
    return response.status;
  }

 private:
  static std::vector<Device> local_devices() {
    std::vector devices{gpu()};
    name_entries(devices);
    return devices;
  }

  HttpResponse answer(const HttpRequest& request, const std::string& body = "") {
    auto outcome = dispatch(service_, {}, request);
    auto* task = std::get_if<HttpTask>(&outcome);
    HttpResponse response = task != nullptr ? task->run(body) : std::get<HttpResponse>(outcome);
    require(response.status != 500, response.body ? *response.body : "");
    if (response.body && response.content_type.ends_with("json")) parse_json(*response.body);
    return response;
  }

  void read_all() {
    for (const char* url : {"/v1/targets", "/v1/results", "/v1/misses", "/v1/jobs", "/metrics"}) {
      require(answer({"GET", url}).status == 200, url);
    }
    for (const char* problem : {"", "&problem=gemm+m=70+n=64+k=64+type=i8",
                                "&problem=conv+n=1+c=8+h=9+w=9+k=8+r=3+s=3+groups=8"}) {
      answer({"GET", std::string("/v1/configs?device=far") + problem});
    }
  }

  TemporaryFolder folder_;
  Service service_{folder_ / "db", local_devices(), 1 << 16};
};

inline std::string post(const std::string& path, const std::string& body) {
  return "POST " + path + " HTTP/1.1\r\nContent-Type: application/json\r\n\r\n" + body;
}

// In this order, each is answered with a status below 300.
inline std::vector<std::string> request_seeds() {
  std::vector<std::string> seeds{
      post(
          "/v1/jobs",
          R"({"device":"nvidia:0","problems":["gemm m=8 n=8 k=8"],"budget":"1m30s","evals":3,"only":["plain"]})"),
      post("/v1/jobs", R"({"workload":"resnet18","batch":2,"training":true,"budget":5})"),
      post("/v1/misses/claim", R"({"target":"far","limit":2,"lease":"1s"})")};
  for (Device device : {gpu(), cpu()}) {
    device.target = device.type == DeviceType::cpu ? "far" : "near";
    const Winner winner = winner_for(device, "gemm m=64 n=64 k=64", "tiled", 1);
    const StoredComparison comparison{"far", "near", winner.origin, "{}"};
    seeds.push_back(
        post("/v1/results", export_text({{device}, {trial_of(winner)}, {winner}, {comparison}})));
    seeds.push_back(
        post("/v1/misses", to_text(to_json(MissReport{device, {{problem_seeds().back(), 9}}}))));
  }
  for (const std::string line :
       {"GET /v1/configs?device=far&problem=gemm+m%3D60+n=64+k=64",
        "HEAD /v1/configs?device=near&contains=m&limit=5", "GET /v1/jobs?state=queued",
        "GET /v1/jobs/1/events", "GET http://[::1]:80/v1/jobs?limit=1", "DELETE /v1/jobs/1",
        "GET /v1/results?target=far&trials=failed&after=", "GET /v1/misses?device=far", "GET /"}) {
    seeds.push_back(
        line +
        " HTTP/1.1\r\nHost: [::1]:80\r\nOrigin: http://[::1]:80\r\nIf-None-Match: \"a\"\r\n\r\n");
  }
  seeds.emplace_back(
      "GET /v1/health HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\n{}\r\n0\r\n\r\n");
  return seeds;
}

}  // namespace clsweep::fuzz
