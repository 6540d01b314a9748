// PTX holds DWARF's sections as lines of numbers. Reading them there saves running ptxas, and works the same on what
// nvcc and NVRTC write.

#include "kernels/description.hpp"

#include <charconv>

#include "slice/markers.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cukiln::kernels {
namespace {

[[noreturn]] void not_understood(std::string_view what) {
    throw Error("this toolkit describes its kernels in a way that cukiln does not know ({}). Use CUDA 12.4 to 13.5.",
                what);
}

/// An address becomes 0.
void add_data(std::string_view line, std::string& bytes) {
    const auto width = static_cast<std::size_t>(leading_number(line.substr(2)) / 8);
    for (const std::string_view item : split(line.substr(std::min(line.find(' '), line.size())), " ,")) {
        std::uint64_t value = 0;
        std::from_chars(item.data(), item.data() + item.size(), value);
        bytes.append(reinterpret_cast<const char*>(&value), std::min(width, sizeof value));
    }
}

class Cursor {
public:
    explicit Cursor(std::string_view bytes) : bytes_(bytes) {}

    [[nodiscard]] std::size_t position() const { return at_; }
    [[nodiscard]] bool is_done() const { return at_ >= bytes_.size(); }

    std::string_view take(std::size_t count) {
        if (count > bytes_.size() - at_) {
            not_understood("cut short");
        }
        at_ += count;
        return bytes_.substr(at_ - count, count);
    }

    std::uint64_t fixed(std::size_t count) {
        std::uint64_t value = 0;
        take(count).copy(reinterpret_cast<char*>(&value), count);
        return value;
    }

    std::uint64_t leb128(bool is_signed = false) {
        std::string_view rest = bytes_.substr(at_);
        const std::uint64_t value = take_varint(rest);
        const std::size_t bits = 7 * take(std::max<std::size_t>(bytes_.size() - at_ - rest.size(), 1)).size();
        return is_signed && bits < 64 && value >> (bits - 1) != 0 ? value | ~std::uint64_t{0} << bits : value;
    }

    std::string_view text() {
        const std::string_view found = take(bytes_.find('\0', at_) - at_);
        take(1);
        return found;
    }

private:
    std::string_view bytes_;
    std::size_t at_ = 0;
};

struct Abbreviation {
    Tag tag = Tag::Void;
    bool has_children = false;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes;  ///< Each with its form.
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(Cursor cursor) {
    std::map<std::uint64_t, Abbreviation> table;
    while (const std::uint64_t code = cursor.is_done() ? 0 : cursor.leb128()) {
        Abbreviation& item = table[code];
        item.tag = static_cast<Tag>(cursor.leb128());
        item.has_children = cursor.fixed(1) != 0;
        while (const std::uint64_t attribute = cursor.leb128()) {
            item.attributes.emplace_back(attribute, cursor.leb128());
        }
        cursor.leb128();
    }
    return table;
}

struct Value {
    std::uint64_t number = 0;
    std::string_view bytes = {};
};

Value read_value(Cursor& cursor, std::uint64_t form) {
    switch (form) {
        case 0x0b:  // data1
        case 0x0c:  // flag
            return {cursor.fixed(1)};
        case 0x05:  // data2
            return {cursor.fixed(2)};
        case 0x06:  // data4
        case 0x13:  // ref4
        case 0x17:  // sec_offset
            return {cursor.fixed(4)};
        case 0x01:  // addr
        case 0x07:  // data8
        case 0x10:  // ref_addr
            return {cursor.fixed(8)};
        case 0x0d:  // sdata
        case 0x0f:  // udata
            return {cursor.leb128(form == 0x0d)};
        case 0x19:  // flag_present
            return {1};
        case 0x08:  // string
            return {0, cursor.text()};
        case 0x0a:  // block1
            return {0, cursor.take(cursor.fixed(1))};
        case 0x03:  // block2
            return {0, cursor.take(cursor.fixed(2))};
        default: not_understood(formatted("DWARF form {:#x}", form));
    }
}

using Files = std::map<std::uint64_t, std::string>;

void set_attribute(Entry& entry, std::uint64_t attribute, const Value& value, Files& files) {
    switch (attribute) {
        case 0x03: entry.name = value.bytes; break;
        case 0x6e:    // linkage_name
        case 0x2007:  // MIPS_linkage_name
            entry.symbol = value.bytes;
            break;
        case 0x3a: entry.place.file = files[value.number]; break;
        case 0x3b: entry.place.line = value.number; break;
        case 0x0b: entry.size = value.number; break;
        case 0x0d: entry.bits = value.number; break;
        case 0x0c: entry.bits_above = value.number; break;
        case 0x38:  // data_member_location: a number, or an operation that adds one
            entry.offset = value.bytes.empty() ? value.number : Cursor(value.bytes.substr(1)).leb128();
            break;
        case 0x1c:  // const_value
        case 0x37:  // count
            entry.value = static_cast<std::int64_t>(value.number);
            break;
        case 0x2f:  // upper_bound
            entry.value = static_cast<std::int64_t>(value.number) + 1;
            break;
        default: break;
    }
}

std::deque<Entry> read_entries(Cursor cursor, const std::map<std::uint64_t, Abbreviation>& table, Files& files) {
    constexpr std::size_t unit_header_size = 11;
    constexpr std::uint64_t type_attribute = 0x49;
    std::deque<Entry> entries;
    std::map<std::uint64_t, const Entry*> by_position;
    std::vector<std::pair<Entry*, std::uint64_t>> references;
    std::vector<Entry*> parents;
    cursor.take(cursor.is_done() ? 0 : unit_header_size);
    while (!cursor.is_done()) {
        const std::size_t position = cursor.position();
        const auto abbreviation = table.find(cursor.leb128());
        if (abbreviation == table.end()) {
            parents.resize(parents.empty() ? 0 : parents.size() - 1);
            continue;
        }
        Entry& entry = entries.emplace_back(Entry{abbreviation->second.tag});
        by_position[position] = &entry;
        for (const auto& [attribute, form] : abbreviation->second.attributes) {
            if (const Value value = read_value(cursor, form); attribute == type_attribute) {
                references.emplace_back(&entry, value.number);
            } else {
                set_attribute(entry, attribute, value, files);
            }
        }
        if (!parents.empty()) {
            parents.back()->children.push_back(&entry);
        }
        parents.insert(parents.end(), abbreviation->second.has_children ? 1 : 0, &entry);
    }
    for (const auto& [entry, position] : references) {
        entry->type = by_position[position];
    }
    return entries;
}

/// Of `.param .u32 name` or `.param .align 4 .b8 name[12]`.
std::size_t parameter_size(std::string_view line) {
    const std::size_t array = line.find('[');
    const int size = array != std::string_view::npos ? leading_number(line.substr(array + 1))
                                                     : leading_number(split(line, " ").at(1).substr(2)) / 8;
    return static_cast<std::size_t>(size);
}

void add_variable(std::string_view line, Description& description) {
    constexpr std::string_view instance = "cukiln_instance_";
    const std::string_view symbol = split(line.substr(0, line.find_first_of("[=;")), " \t").back();
    if (symbol.starts_with(instance)) {
        description.instances.emplace_back(symbol.substr(instance.size()), split(line, " =;()").back());
    } else {
        description.variables[std::string(symbol)] = line.contains(".managed");
    }
}

}  // namespace

Description read_description(std::string_view ptx) {
    Description description;
    Files files;
    std::map<std::string_view, std::string> sections;
    std::string* section = nullptr;
    std::vector<std::size_t>* parameters = nullptr;
    for (const std::string_view whole_line : split(ptx, "\r\n")) {
        const std::string_view line = trim(whole_line);
        if (line.starts_with(".section")) {
            section = &sections[split(line, " \t").at(1)];
        } else if (section != nullptr && line.starts_with(".b")) {
            add_data(line, *section);
        } else if (line.starts_with(".file")) {
            const std::string_view quoted = line.substr(line.find('"'), line.rfind('"') + 1 - line.find('"'));
            files[static_cast<std::uint64_t>(leading_number(split(line, " \t").at(1)))] =
                slice::Marker{.quoted_file = quoted}.file();
        } else if (starts_with_any(line, {".entry", ".visible .entry", ".weak .entry"})) {
            // A kernel with no linkage is private to its file.
            parameters = line.starts_with(".entry")
                             ? nullptr
                             : &description.parameter_sizes[std::string(split(line, " ()").at(2))];
            if (parameters != nullptr) {
                parameters->clear();
            }
        } else if (parameters != nullptr && line.starts_with(".param")) {
            parameters->push_back(parameter_size(line));
        } else if (!line.starts_with('(')) {
            parameters = nullptr;
            if (starts_with_any(whole_line, {".global ", ".const ", ".visible .global ", ".visible .const "})) {
                add_variable(line, description);
            }
        }
    }
    description.entries =
        read_entries(Cursor(sections[".debug_info"]), read_abbreviations(Cursor(sections[".debug_abbrev"])), files);
    return description;
}

std::string unqualified(const std::string& name) {
    const std::string full = demangled(name);
    return full != name && full.contains("::") ? full.substr(full.rfind("::") + 2) : full;
}

}  // namespace cukiln::kernels
