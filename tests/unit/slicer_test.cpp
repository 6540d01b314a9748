#include "slice/slicer.hpp"

#include <gtest/gtest.h>

#include "mutate.hpp"
#include "support/text.hpp"

namespace cukiln::slice {
namespace {

std::string unit_of(std::string_view header, std::string_view source) {
    return std::string("# 1 \"main.cu\"\n# 1 \"/usr/include/library.h\" 1 3\n")
        .append(header)
        .append("\n# 2 \"main.cu\" 2\n")
        .append(source)
        .append("\n");
}

std::unique_ptr<Slicer> slicer_for(const std::string& text, Side side = Side::Host) {
    return Slicer::create(text, {.side = side, .is_toolkit_file = [](const std::string&) { return false; }});
}

std::string sliced(std::string_view header, std::string_view source, Side side = Side::Host) {
    const std::string text = unit_of(header, source);
    const std::unique_ptr<Slicer> slicer = slicer_for(text, side);
    return slicer->text(slicer->slice({.program = true}));
}

/// The device side's slice, where the header is one of the toolkit's.
std::string sliced_with_toolkit(std::string_view header, std::string_view source) {
    const std::string text = unit_of(header, source);
    const std::unique_ptr<Slicer> slicer = Slicer::create(
        text, {.side = Side::Device, .is_toolkit_file = [](const std::string& path) { return path != "main.cu"; }});
    return slicer->text(slicer->slice({.program = true}));
}

Digest digest_for(std::string_view source, Side side) {
    const std::string text = unit_of("", source);
    const std::unique_ptr<Slicer> slicer = slicer_for(text, side);
    return slicer->digest(slicer->slice({.program = true}));
}

std::string repeated(std::string_view text, std::size_t count) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) {
        all += text;
    }
    return all;
}

TEST(Slicer, DropsWhatNothingMentions) {
    const std::string text =
        sliced("int wanted(); int unwanted(); struct Unused {};", "int main() { return wanted(); }");
    EXPECT_TRUE(text.contains("int wanted();"));
    EXPECT_FALSE(text.contains("unwanted"));
    EXPECT_FALSE(text.contains("Unused"));
}

TEST(Slicer, DropsUnusedMembersButNotVirtualOnes) {
    const std::string text =
        sliced("struct S { int used() { return 1; } int idle() { return 2; } virtual int dynamic() { return 3; } };",
               "int main() { return S().used(); }");
    EXPECT_TRUE(text.contains("return 1"));
    EXPECT_FALSE(text.contains("idle"));
    EXPECT_TRUE(text.contains("return 3"));
}

TEST(Slicer, OperatorsWaitForTheirClass) {
    constexpr std::string_view header =
        "template <class T> struct Box {}; template <class T> int operator+(Box<T>, int);";
    EXPECT_FALSE(sliced(header, "int main() { return 1 + 2; }").contains("operator"));
    EXPECT_TRUE(sliced(header, "int main() { return Box<int>() + 2; }").contains("operator"));
}

TEST(Slicer, TellsTopLevelNamespacesApart) {
    const std::string text =
        sliced("namespace a { struct S { int in_a; }; } namespace b { struct S { int in_b; }; }", "a::S s;");
    EXPECT_TRUE(text.contains("in_a"));
    EXPECT_FALSE(text.contains("in_b"));
}

TEST(Slicer, TellsNestedNamespacesApart) {
    const std::string text = sliced(
        "namespace n { struct S { int outer; }; namespace a { struct S { int in_a; }; } namespace b { struct S { int "
        "in_b; }; } }",
        "n::a::S s;");
    EXPECT_TRUE(text.contains("in_a"));
    EXPECT_FALSE(text.contains("in_b"));
    EXPECT_FALSE(text.contains("outer"));
}

TEST(Slicer, ADirectiveLeadsOnlyWhereItsNameDoes) {
    EXPECT_FALSE(sliced("namespace a { namespace literals { struct S { int in_a; }; } }"
                        "namespace b { namespace literals {} using namespace literals; struct S {}; }",
                        "b::S s;")
                     .contains("in_a"));
}

TEST(Slicer, KeepsWhatIsUsedAfterRealmsRunOut) {
    std::string header;
    for (std::size_t number = 0; number < 2 * Realms::capacity; ++number) {
        header += "namespace n" + std::to_string(number) + " { namespace detail { struct Filler; } }";
    }
    header += "namespace last { struct T { int outer; }; namespace detail { struct S { T inner; }; } }";
    const std::string text = sliced(header, "last::detail::S s;");
    EXPECT_TRUE(text.contains("inner") && text.contains("outer"));
    EXPECT_FALSE(text.contains("Filler"));
}

TEST(Slicer, TheToolkitsMembersWaitForTheClassesOfTheirParameters) {
    constexpr std::string_view header =
        "template <class T> struct Box {}; struct Stream {}; struct S { template <class T> S(Box<T>, int first);"
        "template <class T> S(Stream& second, T); friend void operator<<(Stream& third, S); };";
    const std::string few = sliced_with_toolkit(header, "__attribute__((global)) void k(S) {}");
    EXPECT_TRUE(few.contains("first"));
    EXPECT_FALSE(few.contains("Stream"));
    const std::string all = sliced_with_toolkit(header, "__attribute__((global)) void k(S, Stream) {}");
    EXPECT_TRUE(all.contains("second") && all.contains("third"));
}

TEST(Slicer, OneOverloadStaysForAUsingDeclaration) {
    EXPECT_TRUE(sliced_with_toolkit("namespace n { struct S { void f(); }; inline void S::f() {} void f(S& only); }",
                                    "using n::f; __attribute__((global)) void k() { f; }")
                    .contains("only"));
}

TEST(Slicer, TheToolkitsObjectsKeepTheirCodeOnlyIfTheyAreNamed) {
    constexpr std::string_view header =
        "__attribute__((device)) int heavy(); struct Fn { int data = 0;"
        "template <class T> __attribute__((device)) int operator()(T) const { return heavy(); } };"
        "template <class T> constexpr int operator+(Fn, T added) { return added; }"
        "__attribute__((device)) constexpr Fn object{};";
    const std::string idle = sliced_with_toolkit(header, "__attribute__((global)) void k() {}");
    EXPECT_TRUE(idle.contains("object") && idle.contains("data") && idle.contains("return added"));
    EXPECT_FALSE(idle.contains("heavy"));
    EXPECT_TRUE(
        sliced_with_toolkit(header, "__attribute__((global)) void k() { object(1); }").contains("return heavy"));
}

TEST(Slicer, KeepsLinesAndColumns) {
    EXPECT_TRUE(sliced("int a;\n\nint b(); int c();", "int main() { return c(); }")
                    .contains("# 3 \"/usr/include/library.h\" 3\n         int c();"));
}

TEST(Slicer, DropsAPragmaWithItsDeclarationAndKeepsState) {
    const std::string text =
        sliced("#pragma nv_exec_check_disable\nint idle();\n#pragma pack(1)\nstruct S {};", "S s;");
    EXPECT_FALSE(text.contains("nv_exec_check_disable"));
    EXPECT_TRUE(text.contains("#pragma pack(1)"));
}

TEST(Slicer, EachSideIgnoresTheOthersBodies) {
    const auto program = [](std::string_view kernel, std::string_view host) {
        return std::string("__attribute__((global)) void k(int* p) { *p = ")
            .append(kernel)
            .append("; }\nint main() { return ")
            .append(host)
            .append("; }");
    };
    EXPECT_EQ(digest_for(program("1", "0"), Side::Host), digest_for(program("2", "0"), Side::Host));
    EXPECT_NE(digest_for(program("1", "0"), Side::Device), digest_for(program("2", "0"), Side::Device));
    EXPECT_EQ(digest_for(program("1", "0"), Side::Device), digest_for(program("1", "1"), Side::Device));
    EXPECT_NE(digest_for(program("1", "0"), Side::Host), digest_for(program("1", "1"), Side::Host));
}

TEST(Slicer, LayoutCountsOnlyWhereItShows) {
    EXPECT_EQ(digest_for("int a = 1;", Side::Host), digest_for("\n\nint   a=1 ;", Side::Host));
    EXPECT_NE(digest_for("int a = __builtin_LINE();", Side::Host),
              digest_for("\nint a = __builtin_LINE();", Side::Host));
    EXPECT_NE(digest_for("auto a = R\"(\n x)\";", Side::Host), digest_for("auto a = R\"(\nx)\";", Side::Host));
    EXPECT_NE(digest_for("int a = b - -c;", Side::Host), digest_for("int a = b --c;", Side::Host));
}

TEST(Slicer, PassesThroughWhatItCannotRead) {
    for (const std::string& source :
         {std::string("void f() {"), std::string("}"), std::string("int a(];"), std::string("auto s = \"open"),
          std::string("auto s = R\"x(open"), std::string("void f() <% %>"),
          repeated("(", 100000) + repeated(")", 100000), repeated("namespace n {", 300) + repeated("}", 300),
          repeated("struct S {", 300) + repeated("};", 300)}) {
        EXPECT_EQ(slicer_for(unit_of("", source)), nullptr) << source.substr(0, 40);
    }
}

// A quadratic walk would not come back from any of these.
TEST(Slicer, CopesWithLongRuns) {
    constexpr std::size_t count = 200000;
    for (const std::string& source :
         {repeated("a<", count), repeated("a::", count), repeated("template <class T> ", count),
          repeated("int a, ", count), repeated("void f(int); ", count) + "int main() { f(1); }",
          repeated("a b(c) ", count), repeated("using namespace a; ", count), repeated("a < b {} ", count),
          repeated("namespace ", count), "struct S {" + repeated("void f() { f(); } ", count) + "} s;"}) {
        EXPECT_FALSE(sliced("", source + ";").empty()) << source.substr(0, 40);
    }
}

TEST(Slicer, SurvivesMutatedSource) {
    const std::string seed = unit_of(R"(
namespace std { inline namespace v1 { template <class T, int N = (1 < 2)> struct box : base<T> {
    box() : a(1), b{2} {} ~box(); virtual int f() const = 0; friend bool operator==(box, box) { return true; }
    template <class U> requires is<U> && (N > 0) auto get(U u) -> decltype(u) { for (auto x : u) { auto [a, b] = x; } }
    operator bool() const; static inline int count = g(); struct inner { void h(); }; }; } }
template <class T> box(T) -> box<T>; template <> struct box<int*> {}; extern template struct box<wchar_t>;
template <class T> void std::box<T>::inner::h() try { using std::swap; } catch (...) {}
#pragma GCC diagnostic push
#pragma nv_exec_check_disable
enum class E : int { a = 1, b }; typedef int (*F)(int), G[2]; namespace s = std; using namespace s;
#pragma GCC diagnostic pop
extern "C" { int operator""_k(unsigned long long); static int v(3), w; })",
                                     R"(template <class T> __attribute__((global)) void k(T t) { static int x = 1_k; }
static __attribute__((device)) int d; int main() { k<<<1, 1>>>([](auto x) { return L"a"; }); std::box<E> b; })");
    const std::vector<std::string_view> insertions = split(
        "template < > :: operator namespace using struct enum friend typedef extern requires ( ) () {} [] ; , = ~ * & "
        ": -> auto decltype() "
        "__attribute__(()) concept try inline \"\" \n#pragma\n",
        " ");
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    int readable = 0;
    for (int round = 0; round < fuzz_rounds(); ++round) {
        const std::string text = mutate(seed, insertions, random);
        const Options options{round % 2 == 0 ? Side::Host : Side::Device,
                              [=](const std::string&) { return round % 5 == 0; }, true, true, round % 3 == 0};
        if (const std::unique_ptr<Slicer> slicer = Slicer::create(text, options)) {
            ++readable;
            const Slice slice = slicer->slice({.program = true, .checked = slicer->project_declarations()});
            slicer->keep(slicer->device_variables());
            EXPECT_NE(slicer->digest(slice), slicer->identity().digest);
            EXPECT_TRUE(read_source(slicer->text(slice), options.is_toolkit_file)) << "a slice must be balanced too:\n"
                                                                                   << text;
        }
    }
    EXPECT_GT(readable, fuzz_rounds() / 10);
}

TEST(Slicer, SparesCudafeTheCostlyQuestionInAdvance) {
    const std::string header =
        "# 1 \"/usr/include/c++/12/iterator\" 1 3\n"
        "template <class N> constexpr int __advance(N n) { return __builtin_constant_p(n); }\n# 1 "
        "\"/usr/include/library.h\" 2 3";
    const std::string source = "__attribute__((global)) void k() { __advance(1); } int f() { return __advance(1); }";
    EXPECT_TRUE(sliced(header, source).contains("__builtin_constant_p( +"));
    EXPECT_TRUE(sliced(header, source, Side::Device).contains("__builtin_constant_p(n)"));
}

}  // namespace
}  // namespace cukiln::slice
