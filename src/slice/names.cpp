#include "slice/names.hpp"

#include <array>
#include <utility>

#include "support/text.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cukiln::slice {
namespace {

using namespace std::string_view_literals;

// A word that is a keyword only since C++20 or only in GNU's or Microsoft's C++ may be a plain name elsewhere.
// Such a declaration is then not understood, and so it is kept.
constexpr std::array keywords_by_kind{
    std::pair{Kind::Access, "public protected private"sv},
    std::pair{Kind::Asm, "asm __asm __asm__"sv},
    std::pair{Kind::Attribute, "__attribute__ __attribute __declspec alignas _Alignas"sv},
    std::pair{Kind::Auto, "auto"sv},
    std::pair{
        Kind::BuiltinType,
        "void bool char wchar_t char16_t char32_t short int long float double signed unsigned __signed __signed__ "
        "__int128 _Complex __complex__ __int8 __int16 __int32 __int64"sv},
    std::pair{Kind::Cast, "static_cast dynamic_cast const_cast reinterpret_cast"sv},
    std::pair{Kind::Catch, "catch"sv},
    std::pair{Kind::ClassKey, "class struct union"sv},
    std::pair{Kind::Concept, "concept"sv},
    std::pair{Kind::Const, "const __const __const__"sv},
    std::pair{Kind::Constexpr, "constexpr consteval"sv},
    std::pair{Kind::Coroutine, "co_await co_return co_yield"sv},
    std::pair{Kind::Decltype, "decltype __decltype __typeof __typeof__ __underlying_type"sv},
    std::pair{Kind::Default, "default"sv},
    std::pair{Kind::Enum, "enum"sv},
    std::pair{Kind::Explicit, "explicit"sv},
    std::pair{Kind::Extension,
              "__extension__ __restrict __restrict__ __cdecl __stdcall __fastcall __vectorcall __unaligned"sv},
    std::pair{Kind::Extern, "extern"sv},
    std::pair{Kind::For, "for"sv},
    std::pair{Kind::Friend, "friend"sv},
    std::pair{Kind::Inline, "inline __inline __inline__ __forceinline"sv},
    std::pair{
        Kind::Keyword,
        "alignof __alignof__ break case continue delete do else goto if new noexcept return sizeof switch throw while"sv},
    std::pair{Kind::Literal, "true false nullptr __null"sv},
    std::pair{Kind::Namespace, "namespace"sv},
    std::pair{Kind::Operator, "operator"sv},
    std::pair{Kind::Requires, "requires"sv},
    std::pair{Kind::Specifier, "mutable register thread_local __thread constinit __constinit"sv},
    std::pair{Kind::Static, "static"sv},
    std::pair{Kind::StaticAssert, "static_assert _Static_assert"sv},
    std::pair{Kind::Template, "template"sv},
    std::pair{Kind::This, "this"sv},
    std::pair{Kind::Try, "try"sv},
    std::pair{Kind::Typedef, "typedef"sv},
    std::pair{Kind::Typeid, "typeid"sv},
    std::pair{Kind::Typename, "typename"sv},
    std::pair{Kind::Using, "using"sv},
    std::pair{Kind::Virtual, "virtual"sv},
    std::pair{Kind::Volatile, "volatile __volatile __volatile__"sv},
};

std::uint32_t hash_of(std::string_view spelling) {
    return static_cast<std::uint32_t>(XXH3_64bits(spelling.data(), spelling.size()));
}

}  // namespace

Names::Names() : slots_(std::size_t{1} << 15U) {
    for (const auto& [kind, spellings] : keywords_by_kind) {
        for (const std::string_view spelling : split(spellings, " ")) {
            intern(spelling, kind);
        }
    }
}

std::size_t Names::slot_of(std::string_view spelling, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].id != none && (slots_[at].hash != hash || entries_[slots_[at].id].spelling != spelling)) {
        at = (at + 1) & mask;
    }
    return at;
}

NameId Names::find(std::string_view spelling) const { return slots_[slot_of(spelling, hash_of(spelling))].id; }

NameId Names::intern(std::string_view spelling, Kind kind) {
    const std::uint32_t hash = hash_of(spelling);
    Slot& slot = slots_[slot_of(spelling, hash)];
    if (slot.id != none) {
        return slot.id;
    }
    const auto id = static_cast<NameId>(entries_.size());
    slot = {hash, id};
    entries_.push_back({spelling, kind});
    if (entries_.size() * 2 > slots_.size()) {
        grow();
    }
    return id;
}

void Names::grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
        if (slot.id != none) {
            slots_[slot_of(entries_[slot.id].spelling, slot.hash)] = slot;
        }
    }
}

}  // namespace cukiln::slice
