"""A seeded generator of programs in which much is declared, little is used, and most uses are implicit."""

import random

# Each defines `probe<n>()`, which computes a number in a way that can silently go wrong.
# {n} numbers it, {k} is a constant, and {use} is an expression over earlier ones.
HOST_DEVICE_FORMS = [
    "HD inline int probe{n}() {{ return {use}; }}",
    "constexpr int value{n} = {k};\nHD inline int probe{n}() {{ return value{n} + {use}; }}",
    "enum {{ item{n} = {k}, next{n} }};\nHD inline int probe{n}() {{ return next{n} + {use}; }}",
    "struct T{n} {{ HD operator int() const {{ return 0; }} }};\n"
    "HD inline int operator+(T{n}, int) {{ return {use}; }}\nHD inline int probe{n}() {{ return T{n}() + 1; }}",
    "template <class A> struct T{n} {{ HD operator int() const {{ return 0; }} }};\n"
    "template <class A> HD int operator*(const T{n}<A>&, int) {{ return {use}; }}\n"
    "struct D{n} : T{n}<char> {{}};\nHD inline int probe{n}() {{ return D{n}() * 1; }}",
    "struct T{n} {{}};\nHD inline int shared(T{n}) {{ return {use}; }}\n"
    "HD inline int probe{n}() {{ return ::call_shared(T{n}()); }}",
    "struct T{n} {{ HD friend int shared(T{n}) {{ return {use}; }} }};\n"
    "HD inline int probe{n}() {{ return ::call_shared(T{n}()); }}",
    "template <class A> struct T{n} {{ HD static int get() {{ return 0; }} }};\nstruct K{n};\ntypedef K{n} A{n};\n"
    "template <> struct T{n}<A{n}*> {{ HD static int get() {{ return {use}; }} }};\n"
    "HD inline int probe{n}() {{ return T{n}<K{n}*>::get(); }}",
    "struct B{n} {{ HD virtual int step() {{ return 0; }} HD int run() {{ return step(); }} }};\n"
    "struct T{n} : B{n} {{ HD int step() {{ return {use}; }} HD int idle() {{ return 1; }} }};\n"
    "HD inline int probe{n}() {{ return T{n}().run(); }}",
    "template <class A> struct T{n} {{ int v; HD T{n}(); HD int size() const; }};\n"
    "template <class A> HD T{n}<A>::T{n}() : v({use}) {{}}\n"
    "template <class A> HD int T{n}<A>::size() const {{ return v; }}\n"
    "HD inline int probe{n}() {{ return ::size_or_zero(T{n}<int>(), 0); }}",
    "struct T{n} {{ int v[2]; HD const int* begin() const {{ return v; }} HD const int* end() const {{ return v + 2; }} }};\n"
    "HD inline int probe{n}() {{ int s = 0; for (int x : T{n}{{{{{k}, {use}}}}}) s += x; return s; }}",
    'template <int N> HD __noinline__ int text{n}(int i) {{ return "text{n}"[i % 4] + N; }}\n'
    "HD inline int probe{n}() {{ return text{n}<{k}>(({use}) & 3); }}",
]
EFFECT_FORMS = [
    "static int effect{n} = ::trace += {use};",
    "__attribute__((constructor)) static void effect{n}() {{ ::trace += {use}; }}",
    "inline int effect{n}() {{ return ::Registered<{k}>::done; }}",
    "inline void effect{n}() {{ ::instance<{k}><<<1, 1>>>(nullptr); }}",
    "__device__ int effect{n} = {k};",
    "__global__ void effect{n}(int* p) {{ *p = {use}; }}",
]
PRELUDE = """#include <cstdio>
#define HD __host__ __device__
inline int trace = 0;
struct Any { template <class T> HD Any(T) {} };
HD inline int shared(Any) { return 0; }
template <class T> HD int call_shared(T t) { return shared(t); }
template <class T> HD auto size_or_zero(T t, int) -> decltype(t.size()) { return t.size(); }
template <class T> HD int size_or_zero(T, long) { return 0; }
template <int N> struct Registered { static inline int done = trace += N; };
template <int N> __global__ void instance(int* p) { *p = N; }
"""
SPACES = ["", "a", "a::b", "c", "c::detail", "a::detail"]


def generate(seed, count=60):
    """Return a header and a source file. The program prints two numbers, and with an argument a third from the GPU."""
    rng = random.Random(seed)
    probes = []

    def use():
        picked = rng.sample(probes, min(len(probes), rng.choice([0, 1, 1, 2])))
        return f"({' + '.join([str(rng.randrange(1, 99)), *picked])}) % 1000"

    header = [PRELUDE]
    for n in range(count):
        has_effect = rng.random() < 0.15
        text = rng.choice(EFFECT_FORMS if has_effect else HOST_DEVICE_FORMS).format(
            n=n, k=rng.randrange(1, 99), use=use()
        )
        space = rng.choice(SPACES)
        header.append(f"namespace {space} {{\n{text}\n}}" if space else text)
        if not has_effect:
            probes.append(f"{space}::probe{n}()")
    source = f"""#include <generated.h>
__global__ void kernel() {{ printf("%d\\n", {use()} + {use()}); }}
int main(int count, char**) {{
    printf("%d %d\\n", trace, {use()} + {use()});
    if (count > 1) {{ kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }}
}}
"""
    return "\n".join(header) + "\n", source
