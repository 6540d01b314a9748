#include "plan/back_end/ptx_pieces.hpp"

#include <charconv>
#include <optional>
#include <unordered_map>

#include "slice/scanner.hpp"
#include "support/hash.hpp"

namespace cukiln::plan {
namespace {

constexpr std::size_t smallest_module = 1'000'000;  // ptxas takes about half a second over this much.
constexpr std::size_t free_pieces = 8;

/// A declaration or definition at module level, with the comments before it.
struct Item {
    enum class Kind : std::uint8_t { Everywhere, State, Kernel } kind = Kind::State;
    std::string_view text;
    std::string_view name;
};

/// The last word before a declaration's size, parameters or initialiser.
std::string_view declared_name(std::string_view line) {
    if (line.contains(".func") && line.find('(') < line.find(')') && !trim(line.substr(line.find(')') + 1)).empty()) {
        line.remove_prefix(line.find(')') + 1);  // The return value.
    }
    const std::size_t attribute = line.find(".attribute(");
    line.remove_prefix(attribute == std::string_view::npos ? 0 : line.find(')', attribute) + 1);
    const std::vector<std::string_view> words = split(line.substr(0, line.find_first_of("[(=;")), " \t");
    return words.empty() ? "" : words.back();
}

/// Reads PTX as cicc lays it out: an item starts on a new line, and ends with a semicolon or a lone brace.
std::optional<std::vector<Item>> items_of(std::string_view ptx) {
    std::vector<Item> items;
    std::size_t start = 0;
    int depth = 0;
    std::optional<Item> open;
    for (std::string_view line : split(ptx, "\n")) {
        const std::size_t end =
            std::min(static_cast<std::size_t>(line.data() - ptx.data()) + line.size() + 1, ptx.size());
        line = trim(line.substr(0, line.find("//")));
        if (line.empty()) {
            continue;
        }
        const bool is_header = !open && starts_with_any(line, {".version", ".target", ".address_size"});
        if (!open) {
            if (!is_header && !starts_with_any(line, {".visible", ".weak", ".extern", ".entry", ".func", ".global",
                                                      ".const", ".shared"})) {
                return std::nullopt;
            }
            const bool is_everywhere = is_header || line.starts_with(".extern .shared");
            open = {is_everywhere             ? Item::Kind::Everywhere
                    : line.contains(".entry") ? Item::Kind::Kernel
                                              : Item::Kind::State,
                    {},
                    declared_name(line)};
        }
        depth += static_cast<int>(std::ranges::count(line, '{') - std::ranges::count(line, '}'));
        if (is_header || (depth == 0 && (line.ends_with(';') || line == "}") && !line.starts_with(".pragma"))) {
            open->text = ptx.substr(start, end - start);
            open->kind = open->kind == Item::Kind::Kernel && line != "}" ? Item::Kind::State : open->kind;
            items.push_back(*open);
            open.reset();
            start = end;
        }
    }
    return open ? std::nullopt : std::optional(std::move(items));
}

/// Whether any item names another. ptxas orders the table through which kernels reach globals and functions
/// by everything in the module, so such a module compiles to the same code only as a whole.
bool shares_anything(const std::vector<Item>& items) {
    std::unordered_map<std::string_view, const Item*> by_name;
    for (const Item& item : items) {
        if (item.kind != Item::Kind::Everywhere && !by_name.emplace(item.name, &item).second) {
            return true;
        }
    }
    for (const Item& item : items) {
        for (std::size_t at = 0; at < item.text.size(); ++at) {
            const bool is_comment = item.text.substr(at, 2) == "//";
            const std::size_t end =
                is_comment ? std::min(item.text.find('\n', at), item.text.size()) : slice::skip_name(item.text, at);
            const bool is_symbol = !is_comment && end > at && !is_digit(item.text[at]) &&
                                   (at == 0 || (item.text[at - 1] != '.' && item.text[at - 1] != '%'));
            if (const auto named = is_symbol ? by_name.find(item.text.substr(at, end - at)) : by_name.end();
                named != by_name.end() && named->second != &item) {
                return true;
            }
            at = end;
        }
    }
    return false;
}

/// What the instances of one kernel template have in common: the mangled name up to the template arguments.
std::string_view family_of(std::string_view name) {
    std::size_t at = std::min(name.find_first_of("0123456789"), name.size());
    while (at < name.size() && is_digit(name[at])) {
        std::size_t length = 0;
        at = static_cast<std::size_t>(std::from_chars(name.data() + at, name.data() + name.size(), length).ptr -
                                      name.data());
        at += std::min(length, name.size() - at);
    }
    return name.substr(0, at);
}

/// An edit changes all instances of a template, so they stay together unless they are too many for one piece.
std::map<std::string, std::size_t> deal(const std::vector<std::string_view>& kernels) {
    std::map<std::string_view, std::size_t> family_sizes;
    for (const std::string_view kernel : kernels) {
        ++family_sizes[family_of(kernel)];
    }
    std::map<std::string, std::size_t> piece_of;
    std::map<std::size_t, std::size_t> numbers;
    for (const std::string_view kernel : kernels) {
        const bool is_large = family_sizes[family_of(kernel)] * free_pieces > kernels.size();
        numbers[piece_of[std::string(kernel)] = digest_of(is_large ? kernel : family_of(kernel)).high % free_pieces];
    }
    for (std::size_t next = 1; auto& [hash, number] : numbers) {
        number = next++;
    }
    for (auto& [kernel, piece] : piece_of) {
        piece = numbers[piece];
    }
    return piece_of;
}

}  // namespace

Pieces split_kernels(std::span<const std::string> modules) {
    if (std::ranges::none_of(modules, [](const std::string& ptx) { return ptx.size() >= smallest_module; })) {
        return {};
    }
    std::vector<std::vector<Item>> all_items;
    std::map<std::string_view, std::size_t> architectures_with;
    for (const std::string& ptx : modules) {
        std::optional<std::vector<Item>> items = items_of(ptx);
        if (!items || shares_anything(*items)) {
            return {};
        }
        for (const Item& item : all_items.emplace_back(std::move(*items))) {
            architectures_with[item.name] += item.kind == Item::Kind::Kernel ? 1 : 0;
        }
    }
    std::vector<std::string_view> free;
    for (const auto& [name, count] : architectures_with) {
        if (count == modules.size()) {
            free.push_back(name);
        }
    }
    if (free.size() < 2) {
        return {};
    }
    Pieces pieces{{}, deal(free)};
    pieces.modules.resize(
        std::ranges::max_element(pieces.piece_of, {}, [](const auto& entry) { return entry.second; })->second + 1,
        Words(modules.size()));
    for (std::size_t architecture = 0; architecture < modules.size(); ++architecture) {
        for (const Item& item : all_items[architecture]) {
            const auto dealt =
                item.kind == Item::Kind::Kernel ? pieces.piece_of.find(std::string(item.name)) : pieces.piece_of.end();
            for (std::size_t piece = 0; piece < pieces.modules.size(); ++piece) {
                if (item.kind == Item::Kind::Everywhere ||
                    piece == (dealt == pieces.piece_of.end() ? 0 : dealt->second)) {
                    pieces.modules[piece][architecture] += item.text;
                }
            }
        }
    }
    return pieces;
}

}  // namespace cukiln::plan
