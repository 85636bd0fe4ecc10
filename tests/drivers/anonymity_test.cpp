#include "compare/survey/anonymity.hpp"

#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

TEST(Anonymity, NamesAndFoldersGoAndTheRestStays) {
  const Anonymiser anonymiser({"ann", "Tiger-7", "Jürgen", ""}, {"D:\\Ann Lee\\my builds", "/srv"});
  for (const auto& [text, cleaned] : std::vector<std::pair<std::string, std::string>>{
           {"ann@TIGER-7 cannot run ann_2 at 5 GB/s", "***@*** cannot run ***_2 at 5 GB/s"},
           {"mytiger-7x, J??rgen, Jürgen", "my***x, ***, ***"},
           {"/srv/carol/a.cl:3:1: error", ".../a.cl:3:1: error"},
           {"rol/build/a.so (PATH=/opt/carol/bin)", ".../a.so (PATH=.../bin)"},
           {"no '/home/carol'", "no '.../***'"},
           {"C:\\Users\\Carol Smith\\x.dll failed", "...\\x.dll failed"},
           {"d:\\ann lee\\my builds\\x.dll", "...\\x.dll"},
           {"process 7 (clsweep) of the user carol holds",
            "process 7 (clsweep) of the user *** holds"}})
    EXPECT_EQ(anonymiser.cleaned(text), cleaned);
}

TEST(Anonymity, AHostThatIsNamedLikeARecordsKeySpoilsNoRecord) {
  json::value record = parse_json(R"({"host": "gemm", "problem": "gemm m=1", "message": "on gemm",
      "device": {"addresses": {"uuid": "f00d"}, "label": "gemm"}, "document": "{\"host\": \"gemm\"}"})");
  Anonymiser({"gemm"}, {}).clean(record);
  EXPECT_EQ(record, parse_json(R"({"host": "***", "problem": "gemm m=1", "message": "on ***",
      "device": {"addresses": {}, "label": "***"}, "document": "{\"host\":\"***\"}"})"));
}

}  // namespace
}  // namespace clsweep
