#include <gtest/gtest.h>

#include "mutate.hpp"
#include "package/exports.hpp"
#include "plan/clang/clang_dialect.hpp"
#include "plan/clang/llvm_text.hpp"
#include "support/pe.hpp"

namespace cukiln {
namespace {

TEST(ClangDialect, EscapesRegistersButNotOperands) {
    EXPECT_EQ(plan::in_clang_dialect(R"x(asm("%0 %n1 %tid.x %%r %r1 %[a] %k[b]" : "=r"(x) : "r"(y) "n"(1));)x", true),
              R"x(asm("%0 %n1 %%tid.x %%r %%r1 %[a] %k[b]" : "=r"(x) : "r"(y) ,"n"(1));)x");
}

TEST(ClangDialect, LeavesOtherCodeAlone) {
    for (const std::string_view code : {
             R"x(asm("mov %eax, %ebx");)x",
             R"x(f("asm(\"%tid\" : );");)x",
             "extern __attribute__((shared)) barrier all[];",
             "__attribute__((shared)) barrier* pointer;",
             "__attribute__((shared)) int barrier;",
             "x = (float4*)(nullptr);",
             "x = sizeof(float4*) & mask;",
             "void operator()(float4*) &;",
         }) {
        EXPECT_EQ(plan::in_clang_dialect(code, true), code);
    }
    EXPECT_EQ(plan::in_clang_dialect("x = *(float4*)&a[i];", false), "x = *(float4*)&a[i];");
}

TEST(ClangDialect, KeepsLinesInMutatedText) {
    const std::string seed = R"x(void f() { __attribute__((shared)) cuda::barrier<s, T(1)>
        a, b[2]; asm("%laneid" : "=r"(x)
        : "r"(1) "r"(2)); y = *(const float4*)&z; reinterpret_cast<int4*>(&w); })x";
    std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < fuzz_rounds(); ++round) {
        const std::string text = mutate(seed, {"asm", "(", ":", "\"%", ",", ";", "barrier", "\n"}, random);
        EXPECT_EQ(count_of(plan::in_clang_dialect(text, true), "\n"), count_of(text, "\n")) << text;
    }
}

TEST(LlvmText, VectorisesOnlyAlignedCopies) {
    const std::string copy =
        "\n  call void @llvm.memcpy.p0.p3.i64(ptr align 16 dereferenceable(16) %0, ptr addrspace(3) align 16 "
        "getelementptr (i8, ptr addrspace(3) @s, i64 16), i64 16, i1 false), !dbg !7, !tbaa.struct !9\n";
    EXPECT_EQ(
        plan::with_vector_copies(copy),
        "\n  %copy.3 = load <4 x i32>, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @s, i64 16), align 16, "
        "!dbg !7\n  store <4 x i32> %copy.3, ptr %0, align 16, !dbg !7\n");
    for (const std::string& other : {replace_all(copy, ") align 16", ") align 8"), replace_all(copy, "false", "true"),
                                     replace_all(copy, "16, i1", "24, i1")}) {
        EXPECT_EQ(plan::with_vector_copies(other), other);
    }
}

TEST(Exports, EndInMutatedText) {
    const std::string seed = R"x(# 1 "a.cu"
enum E { a }; using U = int; typedef struct { E e; } T; struct S { T* t; U u; };
extern "C" { __attribute__((dllexport)) int f(S* s, int x = g(1, 2)) noexcept(true) { return 0; } })x";
    ASSERT_EQ(package::read_exports(seed, false).functions.at(0).prototype, "int f(S* s, int x);");
    std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < fuzz_rounds(); ++round) {
        const std::string text = mutate(seed, {"using", "=", "typedef", "std::", "extern", "struct", "()"}, random);
        for (const package::Export& item : package::read_exports(text, false).functions) {
            EXPECT_TRUE(text.contains(item.name));
        }
    }
}

TEST(Pe, StaysInsideMutatedFiles) {
    std::string dll(400, '\0');
    for (const auto& [offset, bytes] :
         std::initializer_list<std::pair<std::size_t, std::string_view>>{{0, "MZ"},
                                                                         {60, "@"},
                                                                         {64, "PE"},
                                                                         {70, "\1"},
                                                                         {84, "x"},
                                                                         {88, "\x0b\x02"},
                                                                         {200, "\1"},  // Headers.
                                                                         {220, "\1"},
                                                                         {224, "d"},
                                                                         {228, "\x2c\x01"},  // The section.
                                                                         {324, "\1"},
                                                                         {332, ")"},
                                                                         {340, "-"},
                                                                         {344, "name"}}) {  // The table.
        dll.replace(offset, bytes.size(), bytes);
    }
    ASSERT_EQ(pe::read(dll).value_or(pe::File{}).exports, std::vector<std::string_view>{"name"});
    const std::string object = std::string("\x64\x86\1\0\0\0\0\0<", 9) + std::string(11, '\0') + "/4" +
                               std::string(14, '\0') + "\3" + std::string(27, '\0') + ".rdata$_ZTSx";
    ASSERT_EQ(pe::with_padded_type_info(object).size(), object.size() + 16);
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < fuzz_rounds(); ++round) {
        EXPECT_LE(pe::read(mutate(dll, {"\377"}, random)).value_or(pe::File{}).exports.size(), dll.size());
        EXPECT_LE(pe::with_padded_type_info(mutate(object, {"\377", "/"}, random)).size(), 8192U);
    }
}

}  // namespace
}  // namespace cukiln
