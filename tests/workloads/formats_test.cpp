#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "os/error.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

struct Reading {
  Lines problems;
  Lines warnings;
};

Reading read(const std::string& text) {
  Reading reading;
  for (const WorkloadEntry& entry : parse_workload(
           text, "f", [&](const std::string& line) { reading.warnings.push_back(line); }))
    reading.problems.push_back(to_string(entry));
  return reading;
}

// Of a text that gives no warning.
std::string problems(const std::string& text) {
  const Reading reading = read(text);
  EXPECT_THAT(reading.warnings, IsEmpty()) << text;
  return fmt::format("{}", fmt::join(reading.problems, "; "));
}

std::string error(const std::string& text) try {
  return "it was read as " + read(text).problems.front();
} catch (const InputError& refusal) {
  return refusal.what();
}

std::string matmul_call(const std::string& a, const std::string& b, const std::string& d,
                        const std::string& compute = "computeType=COMPUTE_32F") {
  return fmt::format(
      "[2026-01-02 03:04:05][cublasLt][7][Trace][cublasLtMatmul] A=0X1 Adesc=[{}] B=0X2 Bdesc=[{}] "
      "C=0X3 Cdesc=[{}] D=0X3 Ddesc=[{}] computeDesc=[{}] algo=[algoId=1] beta=0\n",
      a, b, d, d, compute);
}

std::string square_call(const std::string& input, const std::string& output,
                        const std::string& compute = "computeType=COMPUTE_32F") {
  const std::string sizes = " rows=4 cols=4 ld=4";
  return matmul_call("type=" + input + sizes, "type=" + input + sizes, "type=" + output + sizes,
                     compute);
}

TEST(Tables, AsSpreadsheetsSaveThem) {
  for (const char* text :
       {"m,n,k,tb,count\n1024,2,3,1,2\n", "M\tN\tK\tTransB\r\n1024\t2\t3\tTRUE\r\n1024\t2\t3\tT",
        "sep=;\n;;;\n;k;n;m;trans_b;Calls\n\n;3;2,00;1.024;yes;2\n;;;;;\n",
        "\"m\", \"n\", \"k\", \"tb\", \"count\"\n\"1,024\", 2.0, 3, 1, 2\n",
        "# m,n,k,tb\n1 024,2,3,1\nk,n,m,tb\n3,2,1.024E+03,1\n",
        "| m | n | k | tb | count |\n|---|---|---|---|---|\n| 1024 | 2 | 3 | 1 | 2 |\n",
        "problem,count\n\"gemm m=1024, n=2, k=3, tb=1\",2\n"}) {
    EXPECT_EQ(problems(text), "gemm m=1024 n=2 k=3 tb=1 count=2") << text;
  }
}

TEST(Tables, HoldBothOperations) {
  EXPECT_EQ(problems("Layer,m,n,k,c,h,w,kernel,stride,pad_h,pad_w,dtype,ta\n"
                     "\"fc, \"\"last\"\"\n#2\",1,2,3,,,,,1,,,FP16,N\n"
                     "stem,-,2,8,3,9,9,3x5,\"(2, 1)\",0,2,,0\n"),
            "gemm m=1 n=2 k=3 type=f16 name=fc__\"last\"__2; "
            "conv n=2 c=3 h=9 w=9 k=8 r=3 s=5 stride=2x1 pad=0x2 name=stem");
}

TEST(Tables, NameWhatTheyLeaveOut) {
  const Reading reading = read(
      "GEMM shapes, batch=8\nn,c,depth,h,w,k,r,s,ms\n1,1,1,4,4,1,3,3,0.5\n1,1,8,4,4,1,3,3,\n"
      "#1,1,1,4,4,1,1,1,\n3,3,1,12,12,3,7,7,Total\nThe end\n");
  EXPECT_THAT(reading.problems, ElementsAre("conv n=1 c=1 h=4 w=4 k=1 r=3 s=3"));
  EXPECT_THAT(
      reading.warnings,
      ElementsAre("f:1: left out: a line above the header", "f:2: column 9, 'ms', is not read",
                  "f:4: left out: a 3-D convolution", "f:5: left out: a row that starts with #",
                  "f:6: left out: a row of totals", "f:7: left out: a row with no sizes"));
}

TEST(Tables, RefuseWhatCouldBeMisread) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"m;n;k\n1.000;2;3", "f:2: m=1.000 could be 1 or 1000"},
           {"m,n,k\n1,024,2,3", "f:2: the row has 4 cells"},
           {"m,n,k\n\n1.5,2,3", "f:3: m=1.5 must be a whole number"},
           {"m,n,k\n1,,3", "f:2: key 'n' is missing"},
           {"m,n,k\n1,2,3 tb=1", "f:2: k '3 tb=1'"},
           {"m,n,k,K\n1,2,3,4", "f:2: two columns give 'k'"},
           {"m,n,k,name\n1,2,3,\"a\n4,5,6,b\n", "f:2: a quote is never closed"},
           {"n;c;h;w;k;r;s;pad\n1;1;4;4;1;3;3;1,0", "f:2: pad '1,0'"},
           {"m,n,k,count\n1,1,1,2147483647\n1,1,1,1", "f:3: count=2147483648"},
           {"1,2,3\n", "header row"},
           {"m,n,k\n", "holds no problem"}}) {
    EXPECT_THAT(error(text), HasSubstr(message));
  }
}

TEST(Tables, TellHeadersFromRows) {
  EXPECT_EQ(problems("name,m,n,k,ta,tb\nm,1,2,3,N,N\nk,4,5,6,N,T\n"),
            "gemm m=1 n=2 k=3 name=m; gemm m=4 n=5 k=6 tb=1 name=k");
  const Reading reading = read(
      "m,n,k\nrows,columns,depth\n1,2,3\nn/a,n/a,n/a\n4,5,6\n\nUnits,Steps,Layers\n7,8,9\n"
      "k,n,m\n1,1,2\n");
  EXPECT_THAT(reading.problems,
              ElementsAre("gemm m=1 n=2 k=3", "gemm m=4 n=5 k=6", "gemm m=2 n=1 k=1"));
  EXPECT_THAT(reading.warnings,
              ElementsAre("f:2: left out: a row with no sizes (also line 4)",
                          HasSubstr("f:7: left out: the table whose header, on line 7")));
}

TEST(Tables, WarnOfANumberThatACommaMayHaveSplit) {
  EXPECT_THAT(read("m,n,k,batch\n512,1,024,768\n512,1,124,768").warnings,
              ElementsAre(HasSubstr("f:2: 1,024 is read as two cells")));
}

TEST(Notation, KeepsANumberSignInAName) {
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"name=layer#1 count=12 type=f16 # tb=1", " type=f16 count=12 name=layer#1"},
           {"NAME = a#1#2,count=2#tb=1", " count=2 name=a#1#2"},
           {"name=#1", " name=#1"},
           {"name=C# count=2", " count=2 name=C#"},
           {"name=a# the first", " name=a"},
           {"name=a #1 count=2", " name=a"}}) {
    EXPECT_EQ(problems("gemm m=1 n=2 k=3 " + text), "gemm m=1 n=2 k=3" + problem);
    EXPECT_EQ(problems("gemm m=1 n=2 k=3" + problem), "gemm m=1 n=2 k=3" + problem);
  }
}

TEST(Commands, ReadAlikeHoweverTheyArePasted) {
  const std::string problem = "gemm m=2 n=4 k=3 type=f16 layout=col";
  for (const auto& [program, first, rest] : std::vector<std::array<std::string, 3>>{
           {"MIOpenDriver", "gemmfp16 -m 2", "-n 4 -k '3' -C 1"},
           {"rocblas-bench", "-r h -m 2", "-n \"4\" -k 3"},
           {"hipblaslt-bench", "-m 2", "-n 4 -k 3"},
           {"benchdnn", "--matmul --dt='f16'", "--stag=ba --wtag=ba --dtag=ba 2x3:3x4"}}) {
    for (const char* form :
         {"$ ./{} {} {}", "me@box:~/it's$ LEVEL=1 bin/{} {} {} > log 2>&1", "`{} {} {}` is slow",
          "\"{} {} {}\",", "- '{} {} {}'", "root@box:/# {} \\\n  {}\\\n> {}; echo done",
          "```sh\n{} {} {} # fast\n```", R"(PS C:\> & "C:\My tools\{}.exe" {} {})",
          "{}\xC2\xA0{} \\ {} | tee log"}) {
      const std::string text = fmt::format(fmt::runtime(form), program, first, rest);
      EXPECT_EQ(problems(text), problem) << text;
    }
    EXPECT_EQ(problems(fmt::format("     36 {0} {1} {2}\n{0} {1} {2}", program, first, rest)),
              problem + " count=37");
  }
  EXPECT_EQ(problems("3 " + square_call("R_32F", "R_32F")), "gemm m=4 n=4 k=4 layout=col count=3");
  EXPECT_EQ(problems("  2 $ \"conv -F 1 -n 1\""), "conv n=1 c=3 h=32 w=32 k=32 r=3 s=3 count=2");
}

TEST(Notation, IsNotTakenForAnotherFormat) {
  EXPECT_EQ(problems("# m, n, k\n# MIOpenDriver conv -n 1\ngemm m=1 n=2 k=3 # sizes, m, n, k\n"
                     "gemm m=1 n=2 k=3 # MIOpenDriver gemm -m 1\n"),
            "gemm m=1 n=2 k=3; gemm m=1 n=2 k=3");
}

TEST(Benchdnn, DeducesAConvolutionsGeometry) {
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"ic3ih9oc4kh3", "n=2 c=3 h=9 w=9 k=4 r=3 s=3"},
           {"g2mb5_ic4iw9_oc6kw3dw1_n\"a b*3\"",
            "n=5 c=4 h=1 w=9 k=6 r=1 s=3 dilation=1x2 groups=2 count=3 name=a_b"},
           {"--attr-fpmath=tf32 ic1ih4oc1kh1", "n=2 c=1 h=4 w=4 k=1 r=1 s=1 type=tf32"},
           {"ic1ih8oc1oh8kh5", "n=2 c=1 h=8 w=8 k=1 r=5 s=5 pad=2"},
           {"ic1ih8oc1oh4kh3sh2", "n=2 c=1 h=8 w=8 k=1 r=3 s=3 stride=2 pad=0x0x1x1"},
           {"ic1ih8oc1oh4kh3sh2ph1", "n=2 c=1 h=8 w=8 k=1 r=3 s=3 stride=2 pad=1"},
           {"ic1ih8oc1oh4kh1sh2ph0", "n=2 c=1 h=8 w=8 k=1 r=1 s=1 stride=2"},
           {"ic1ih8iw6oc1oh7kh3kw1ph1", "n=2 c=1 h=8 w=6 k=1 r=3 s=1 pad=1x0x0x0"}}) {
    EXPECT_EQ(problems(text), "conv " + problem);
  }
}

TEST(Benchdnn, KeepsOptionsUntilReset) {
  const std::string layer = "c=1 h=4 w=4 k=1 r=1 s=1";
  EXPECT_EQ(problems("./benchdnn --conv --mode=P --mb=7 --dt=bf16 --stag=axb \\\n"
                     "--dir=FWD_B, \\\n  BWD_W ic1ih4oc1kh1 # remark\n"
                     "--reset --attr-post-ops=sum+relu ic1ih4oc1kh1 ic1ih4oc1kh1\n"),
            fmt::format("conv n=7 {0} type=bf16 layout=nhwc bias=1; "
                        "conv n=7 {0} type=bf16 layout=nhwc pass=bwd-filter; "
                        "conv n=2 {0} act=relu count=2",
                        layer));
}

TEST(Benchdnn, ReadsProducts) {
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"2x3:3x4:2x4_n\"a:12\"", "m=2 n=4 k=3 name=a:12"},
           {"5x6x2x3:5x6x3x4", "m=2 n=4 k=3 batch=30"},
           {"--wtag=cab --bia-dt=f32 --bia_mask=4 5x2x3:1x3x4", "m=10 n=4 k=3 tb=1 bias=1"},
           {"--stag=ba --dtag=ba 2x3:3x4", "m=2 n=4 k=3 layout=col tb=1"},
           {"--dt=s8:s8:s32 --bia-dt=s32 2x3:3x4", "m=2 n=4 k=3 type=i8 bias=1"},
           {"--attr-fpmath=tf32 2x3:3x4", "m=2 n=4 k=3 type=tf32"}}) {
    EXPECT_EQ(problems(text), "gemm " + problem);
  }
  EXPECT_THAT(error("2x3:3x4\n2x3:4x4"), HasSubstr("f:2: K is 3 in A and 4 in B"));
  EXPECT_THAT(error("2x3:3x4\nic1ih4oc1kh1zz1"), HasSubstr("f:2: 'zz' is no key"));
}

TEST(Benchdnn, NamesWhatItCannotExpress) {
  const Reading reading = read(
      "ic1id4oc1kd1\nic1ih8oc1oh2kh1ph0\n--dt=u8:s8:u8 2x3:3x4\n--reset --stag=aBcd16b "
      "ic1ih4oc1kh1\n"
      "--reset --attr-post-ops=add:f32 2x3:3x4\n--batch=more\n--pool ic1ih4oc1kh1\n"
      "--conv ic1id5oc1kd1\n");
  EXPECT_THAT(reading.problems, ElementsAre("gemm m=2 n=4 k=3"));
  EXPECT_THAT(
      reading.warnings,
      ElementsAre("f:1: left out: a 3-D convolution (also line 8)",
                  HasSubstr("f:2: left out: oh crops"), "f:3: left out: the types u8:s8:u8",
                  "f:4: left out: the layout aBcd16b", "f:5: read without --attr-post-ops=add:f32",
                  HasSubstr("f:6: left out: --batch=more"), "f:7: left out: a problem of --pool"));
}

TEST(Benchdnn, ReadsTransposedAndLinearLayers) {
  const std::string up = "conv n=2 c=4 h=10 w=10 k=8 r=2 s=2 stride=2";
  EXPECT_EQ(problems("--deconv ic8ih5oc4kh2sh2 --dir=BWD_D ic8ih5oc4oh10kh2sh2"),
            up + " pass=bwd-data; " + up);
  EXPECT_THAT(read("ic8ih5oc4oh10kh2sh2").warnings, ElementsAre(HasSubstr("as a deconvolution")));
  EXPECT_EQ(problems("ic1ih4oc1oh6kh3ph2"), "conv n=2 c=1 h=4 w=4 k=1 r=3 s=3 pad=2");
  EXPECT_EQ(problems("--ip --dir=FWD_B mb5ic3ih2oc7"), "gemm m=5 n=7 k=12 tb=1 bias=1");
}

TEST(Importers, KeepWeightsScalesAndActivations) {
  for (const auto& [text, problem] : std::initializer_list<std::pair<std::string, const char*>>{
           {"--dt=f32:bf16:f32 --attr-post-ops=swish:1 2x3:3x4",
            "gemm m=2 n=4 k=3 btype=bf16 act=silu"},
           {"--dt=s8:s8:f32 --attr-scales=src:common:0.5+wei:per_oc --attr-post-ops=mish 2x3:3x4",
            "gemm m=2 n=4 k=3 type=i8 out=f32 scale=1 act=mish"},
           {"--attr-post-ops=hardswish:0.166667:0.5 2x3:3x4", "gemm m=2 n=4 k=3 act=hardswish"},
           {"--deconv --dir=FWD_B --attr-post-ops=relu:0.1 ic8ih5oc4kh2sh2",
            "conv n=2 c=4 h=10 w=10 k=8 r=2 s=2 stride=2 pass=bwd-data bias=1 act=leaky_relu"},
           {"MIOpenDriver conv -F 1 -m trans -n 1 -c 8 -k 4 -H 5 -W 5 -b 1",
            "conv n=1 c=4 h=7 w=7 k=8 r=3 s=3 pass=bwd-data bias=1"},
           {"hipblaslt-bench -m 2 -n 3 -k 4 --a_type i8_r --b_type i8_r --d_type f16_r "
            "--scaleAlpha_vector --activation_type gelu",
            "gemm m=2 n=3 k=4 type=i8 out=f16 scale=m layout=col act=gelu_tanh"},
           {square_call("R_8I", "R_32F", "epilogue=EPILOGUE_GELU"),
            "gemm m=4 n=4 k=4 type=i8 out=f32 layout=col act=gelu_tanh"},
           {"m;n;k;Weight type;tb\n1;2;32;Q4_0;yes", "gemm m=1 n=2 k=32 btype=q4_0 tb=1"},
           {"m,n,k,type,out,scale\n1,2,3,int8,fp32,TRUE",
            "gemm m=1 n=2 k=3 type=i8 out=f32 scale=1"}}) {
    const Reading reading = read(text);
    EXPECT_THAT(reading.problems, ElementsAre(problem));
    EXPECT_THAT(reading.warnings, ElementsAre()) << text;
  }
}

TEST(Importers, StillReadATableWhoseColumnsMeanSomethingElse) {
  const Reading reading = read("m,n,k,B type,scale\n1,2,3,e4m3,0.25\n4,5,6,fp32,");
  EXPECT_THAT(reading.problems, ElementsAre("gemm m=1 n=2 k=3", "gemm m=4 n=5 k=6"));
  EXPECT_THAT(reading.warnings,
              ElementsAre(HasSubstr("btype 'e4m3'"), HasSubstr("without the scale")));
}

TEST(Benchdnn, CountsEachProblemOfItsOutputOnce) {
  const Reading reading = read(
      "run: --matmul --dt=f16 2x3:3x4\n0:PASSED (1 ms) __REPRO: --matmul --dt=f16 2x3:3x4\n"
      "1:FAILED __REPRO: 2x3:3x4\ntests:2 passed:1\n");
  EXPECT_THAT(reading.problems, ElementsAre("gemm m=2 n=4 k=3 type=f16", "gemm m=2 n=4 k=3"));
  EXPECT_THAT(reading.warnings, ElementsAre("f:4: left out: benchdnn's summary"));
}

TEST(Onednn, ReadsOlderLogsAndNamesTheRest) {
  const Reading reading = read(
      "dnnl_verbose,exec,cpu,convolution,jit:avx2,backward_weights,src_f32::blocked:aBcd8b:f0 "
      "wei_f32::blocked:ABcd8b8a:f0 bia_undef::undef::f0 dst_f32::blocked:aBcd8b:f0,,"
      "alg:convolution_direct,mb1_ic8oc8_ih4oh4kh1sh1dh0ph0_iw4ow4kw1sw1dw0pw0,0.1\n"
      "onednn_verbose,v1,1700000000.5,primitive,exec,cpu,matmul,gemm,undef,src:f32::blocked:ab::f0 "
      "wei:f32:a:blocked:BA16a64b::f0 bia:f32::blocked:ab::f0_mask2 dst:f32::blocked:ab::f0,"
      "attr-scratchpad:user attr-post-ops:eltwise_relu,,2x3:3x4,0.1\n"
      "onednn_verbose,v1,primitive,create:cache_miss,cpu,matmul,gemm,undef,,,,2x3:3x4,0.1\n"
      "onednn_verbose,v1,primitive,exec,cpu,softmax,jit,forward_inference,,,,2x3,0.1\n"
      "onednn_verbose,v1,primitive,exec,cpu,matmul,gemm,undef,,,,20x3:3x4");
  EXPECT_THAT(reading.problems, ElementsAre("conv n=1 c=8 h=4 w=4 k=8 r=1 s=1 pass=bwd-filter",
                                            "gemm m=2 n=4 k=3 bias=1 act=relu"));
  EXPECT_THAT(reading.warnings, ElementsAre("f:4: left out: the primitive softmax",
                                            HasSubstr("f:5: left out: the line is cut off")));
}

TEST(AmdBench, ReadsEpiloguesAndNamesTheRest) {
  const Reading reading = read(
      "hipblaslt-bench -m 2 -n 3 -k 4 --beta -1 --bias_vector -r f32_r --compute_type xf32_r "
      "--activation_type relu\nrocblas-bench -f gemv -m 2 -n 3\nrocblas-bench -f gemm -m 2 -n 3\n"
      "rocblas-bench -f gemm -r f32_c -m 2 -n 3 -k 4\n");
  EXPECT_THAT(reading.problems,
              ElementsAre("gemm m=2 n=3 k=4 type=tf32 layout=col bias=m act=relu"));
  EXPECT_THAT(reading.warnings, ElementsAre("f:2: left out: the function gemv",
                                            "f:3: left out: the command has no -k",
                                            HasSubstr("f:4: left out: the types f32_c")));
}

TEST(Miopen, ReadsPastAnUnknownFlag) {
  const Reading reading = read("MIOpenDriver conv --novelty 3 -n 1 -F 1");
  EXPECT_THAT(reading.problems, ElementsAre("conv n=1 c=3 h=32 w=32 k=32 r=3 s=3"));
  EXPECT_THAT(reading.warnings, ElementsAre("f:1: read without the unknown flag --novelty"));
}

TEST(Miopen, ReadsFlagsAndTheirDefaults) {
  const std::string usual = "conv n=100 c=3 h=32 w=32 k=32 r=3 s=3";
  EXPECT_EQ(problems("MIOpenDriver conv -t 1 > log\nconv --forw 6"),
            fmt::format("{0}; {0} pass=bwd-data count=2; {0} pass=bwd-filter count=2", usual));
  EXPECT_EQ(
      problems("./bin/MIOpenDriver convbfp16 -n 2 -c 4 -H 9 -W 11 -k 6 -y 3 -x 1 -p 2 -q 0 \\\n"
               " -u 1 -v 2 -l 2 -j 1 -g 2 -F 1 -b 1 -I NHWC --fil_layout NHWC -O NHWC"),
      "conv n=2 c=4 h=9 w=11 k=6 r=3 s=1 stride=1x2 pad=2x0 dilation=2x1 groups=2 type=bf16 "
      "layout=nhwc bias=1");
  EXPECT_EQ(problems("MIOpenDriver conv -F 1 -z same -p 9"), usual + " pad=1");
  EXPECT_EQ(
      problems("MIOpenDriver conv -F 1 -m trans -c 8 -k 4 -H 5 -W 5 -u 2 -v 2 -p 1 -q 1 -Y 1"),
      "conv n=100 c=4 h=10 w=9 k=8 r=3 s=3 stride=2 pad=1 pass=bwd-data");
  EXPECT_EQ(problems("MIOpenDriver gemmfp16 -m 2 -n 3 -b 4 -v 1 -C 1"),
            "gemm m=2 n=3 k=256 batch=4 type=f16 layout=col tb=1");
  EXPECT_THAT(error("MIOpenDriver conv -n $N"), HasSubstr("f:1: --batchsize '$N'"));
}

TEST(Miopen, CountsRunsAndNamesTheRest) {
  const auto logged = [](const std::string& function, const std::string& command) {
    return fmt::format("MIOpen(HIP): Command [LogCmd{}] ./bin/MIOpenDriver {}\n", function,
                       command);
  };
  const Reading reading = read(
      "epoch 1\n" + logged("FindConvolution", "conv -n 1 -F 1 -t 1") +
      logged("Convolution", "conv -n 1 -F 1 -t 1") + logged("BNorm", "bnorm -n 1") +
      logged("Convolution", "conv --spatial_dim 3 -F 1") + logged("Convolution", "convint8 -F 1") +
      logged("Convolution", "conv -I NHWC -F 1") + logged("Convolution", "conv -n 1 -c 6"));
  EXPECT_THAT(reading.problems, ElementsAre("conv n=1 c=3 h=32 w=32 k=32 r=3 s=3"));
  EXPECT_THAT(reading.warnings,
              ElementsAre(HasSubstr("f:1: left out: no call"), "f:4: left out: the operation bnorm",
                          "f:5: left out: a 3-D convolution", "f:6: left out: the type int8",
                          HasSubstr("f:7: left out: the layouts NHWC, NCHW"),
                          "f:8: left out: the command is cut off"));
}

TEST(Cublaslt, ReadsColumnMajorCalls) {
  const std::string linear =
      matmul_call("type=R_16F rows=8 cols=32 ld=8", "type=R_16F rows=8 cols=5 ld=16",
                  "type=R_16F rows=32 cols=5 ld=32",
                  "computeType=COMPUTE_32F transa=OP_T epilogue=EPILOGUE_RELU_BIAS");
  EXPECT_EQ(problems(linear + "[0][cublasLt][7][Api][cublasLtMatmul] A=0X1 Adesc=0X2\n" + linear),
            "gemm m=32 n=5 k=8 type=f16 layout=col ta=1 bias=m act=relu count=2");
  EXPECT_EQ(problems(matmul_call("type=R_32F rows=2 cols=3 ld=3 order=ORDER_ROW batchCount=6",
                                 "type=R_32F rows=3 cols=4 ld=3 batchCount=6",
                                 "type=R_32F rows=2 cols=4 ld=4 order=ORDER_ROW batchCount=6",
                                 "computeType=COMPUTE_32F_FAST_TF32")),
            "gemm m=2 n=4 k=3 batch=6 type=tf32 tb=1");
  EXPECT_EQ(problems(square_call("R_8I", "R_32I", "computeType=COMPUTE_32I")),
            "gemm m=4 n=4 k=4 type=i8 layout=col");
}

TEST(Cublaslt, NamesWhatItCannotExpress) {
  const Reading reading = read(square_call("C_32F", "C_32F") + square_call("R_16F", "R_32F") +
                               square_call("R_32F", "R_32F", "epilogue=EPILOGUE_DRELU") +
                               square_call("R_32F", "R_32F").substr(0, 150));
  EXPECT_THAT(reading.problems, ElementsAre("gemm m=4 n=4 k=4 layout=col"));
  EXPECT_THAT(reading.warnings, ElementsAre("f:1: left out: the types C_32F x C_32F -> C_32F",
                                            "f:2: left out: the types R_16F x R_16F -> R_32F",
                                            "f:3: read without the DRELU of EPILOGUE_DRELU",
                                            HasSubstr("f:4: left out: the call is cut off")));
}

class RandomFormats : public testing::Test {
 protected:
  std::int64_t from(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(least, most)(random_);
  }

  Direction direction() {
    const std::int64_t pad = from(0, 3);
    return {from(13, 60), from(1, 5), from(1, 4), from(1, 3), pad, pad};
  }

  // One random layer in three formats, after the notation.
  Lines layer() {
    const std::int64_t groups = from(1, 3);
    const Conv p{from(1, 9),  groups * from(1, 9), groups * from(1, 9),
                 direction(), direction(),         groups};
    const auto axis = [](char name, const Direction& d) {
      return fmt::format("i{0}{1}o{0}{2}k{0}{3}s{0}{4}p{0}{5}d{0}{6}", name, d.image, d.result(),
                         d.filter, d.stride, d.pad_before, d.dilation - 1);
    };
    const auto filled = [&](std::string_view form) {
      return fmt::format(fmt::runtime(form), p.n, p.c, p.k, p.groups, p.y.image, p.x.image,
                         p.y.filter, p.x.filter, p.y.stride, p.x.stride, p.y.pad_before,
                         p.x.pad_before, p.y.dilation, p.x.dilation);
    };
    return {
        to_string(p), filled("mb{}ic{}oc{}g{}_") + axis('h', p.y) + axis('w', p.x),
        filled("MIOpenDriver conv -F 1 -n {} -c {} -k {} -g {} -H {} -W {} -y {} -x {} -u {} "
               "-v {} -p {} -q {} -l {} -j {}"),
        filled(
            "n;c;k;groups;h;w;r;s;stride;pad;dilation\n{};{};{};{};{};{};{};{};{}x{};{}x{};{}x{}")};
  }

  // The same for a product.
  Lines product() {
    const Gemm p{from(1, 99), from(1, 99),    from(1, 99),     from(2, 5),     Type::f16,
                 {},          Layout::column, from(0, 1) == 1, from(0, 1) == 1};
    const auto stored = [&](std::int64_t rows, std::int64_t columns, bool transposed) {
      return fmt::format("type=R_16F rows={} cols={} batchCount={}", transposed ? columns : rows,
                         transposed ? rows : columns, p.batch);
    };
    const auto tag = [](bool transposed) { return transposed ? "abc" : "acb"; };
    const auto op = [](bool transposed) { return transposed ? 'T' : 'N'; };
    return {to_string(p),
            fmt::format("--dt=f16 --dtag=acb --stag={4} --wtag={5} {3}x{0}x{2}:{3}x{2}x{1}", p.m,
                        p.n, p.k, p.batch, tag(p.a_transposed), tag(p.b_transposed)),
            matmul_call(
                stored(p.m, p.k, p.a_transposed), stored(p.k, p.n, p.b_transposed),
                stored(p.m, p.n, false),
                fmt::format("transa=OP_{} transb=OP_{}", op(p.a_transposed), op(p.b_transposed))),
            fmt::format("m,n,k,batch,ta,tb,type,layout,name\n{},{},{},{},{},{},half,col,", p.m, p.n,
                        p.k, p.batch, p.a_transposed, p.b_transposed)};
  }

  std::string damaged(std::string text) {
    const Lines pieces{"",  "0", "2147483647", "-",  "\"", "\n", " ", ",", ";",  "x",   ":",
                       "=", "[", "]",          "\\", "n",  "*",  "#", "_", "--", "\xff"};
    for (std::int64_t edits = from(1, 3); edits > 0; --edits)
      text.replace(from(0, std::ssize(text)), from(0, 3), pieces[from(0, std::ssize(pieces) - 1)]);
    return text;
  }

 private:
  std::mt19937_64 random_{8};
};

TEST_F(RandomFormats, AgreeWithTheNotation) {
  for (int round = 0; round < 600; ++round) {
    const Lines forms = round % 2 == 0 ? layer() : product();
    for (const std::string& text : forms) ASSERT_EQ(problems(text), forms.front()) << text;
  }
}

TEST_F(RandomFormats, DamagedGiveAnErrorOrProblemsThatReadBack) {
  int read_anyway = 0;
  for (int round = 0; round < 2000; ++round) {
    for (const std::string& whole : round % 2 == 0 ? layer() : product()) {
      const std::string text = damaged(whole);
      Lines found;
      try {
        found = read(text).problems;
      } catch (const InputError& refusal) {
        ASSERT_THAT(refusal.what(), testing::MatchesRegex("f(:[0-9]+:| holds no).*")) << text;
      }
      for (const std::string& line : found) ASSERT_EQ(problems(line), line) << text;
      read_anyway += found.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(read_anyway, 500);
}

}  // namespace
}  // namespace clsweep
