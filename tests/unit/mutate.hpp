#pragma once

#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln {

/// CUKILN_FUZZ_ROUNDS asks for a longer run than the usual one.
inline int fuzz_rounds() {
    const char* const rounds = std::getenv("CUKILN_FUZZ_ROUNDS");
    return rounds != nullptr ? std::stoi(rounds) : 5000;
}

/// Makes a few random cuts, copies and insertions.
inline std::string mutate(std::string text, const std::vector<std::string_view>& insertions, std::mt19937& random) {
    for (auto edits = 1 + (random() % 4); edits > 0 && !text.empty(); --edits) {
        const std::size_t at = random() % text.size();
        const std::size_t length = 1 + (random() % 12);
        switch (random() % 5) {
            case 0: text.erase(at, length); break;
            case 1: text.insert(random() % text.size(), text.substr(at, length)); break;
            case 2: text[at] = static_cast<char>(random()); break;
            default: text.insert(at, " " + std::string(insertions[random() % insertions.size()]) + " "); break;
        }
    }
    return text;
}

}  // namespace cukiln
