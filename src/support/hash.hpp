#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cukiln {

/// 128 bits of XXH3. It guards against accidents, not against an adversary.
struct Digest {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    [[nodiscard]] std::string hex() const;
    friend auto operator<=>(const Digest&, const Digest&) = default;
};

Digest digest_of(std::string_view bytes);
Digest digest_of(std::span<const Digest> parts);

/// Builds a digest from labelled fields. No two different lists of fields give the same input.
class Key {
public:
    explicit Key(std::string_view purpose) { add("purpose", purpose); }

    Key& add(std::string_view label, std::string_view value);
    Key& add(std::string_view label, const Digest& value);
    Key& add(std::string_view label, std::span<const std::string> values);
    [[nodiscard]] Digest digest() const;

private:
    std::string fields_;
};

}  // namespace cukiln
