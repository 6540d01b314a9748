#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "preprocess/token.hpp"
#include "slice/names.hpp"
#include "support/error.hpp"

namespace cukiln::preprocess {

enum class Builtin : std::uint8_t { None, Line, File, Counter, Pragma, HasInclude, HasIncludeNext, Question, Refused };

struct Macro {
    std::vector<Token> body;
    std::vector<slice::NameId> parameters;
    Builtin builtin = Builtin::None;
    bool takes_arguments = false;
    bool is_variadic = false;
};

struct Symbol {
    const Macro* macro = nullptr;
    bool is_expanding = false;
    bool is_poisoned = false;
    bool is_only_for_variadics = false;
    bool is_operator = false;  ///< As `and` is.
    bool has_changed = false;
};

/// What all the parts of one run share.
class Symbols {
public:
    slice::NameId intern(std::string_view spelling) {
        const slice::NameId name = names_.intern(spelling);
        if (name >= symbols_.size()) {
            symbols_.resize(2 * names_.size());
        }
        return name;
    }
    /// Valid until the next `intern`.
    Symbol& operator[](slice::NameId name) { return symbols_[name]; }

    [[nodiscard]] std::string_view spelling(slice::NameId name) const { return names_[name].spelling; }

    /// For a directive that is about to set the name's macro, or to poison it.
    Symbol& change(slice::NameId name) {
        if (!std::exchange(symbols_[name].has_changed, true)) {
            changed_.push_back(name);
        }
        return symbols_[name];
    }
    /// The names that have changed since the last call.
    std::vector<slice::NameId> take_changed() {
        for (const slice::NameId name : changed_) {
            symbols_[name].has_changed = false;
        }
        return std::exchange(changed_, {});
    }

    /// These last as long as the run.
    std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }
    const Macro* keep(Macro macro) { return &macros_.emplace_back(std::move(macro)); }

    /// For what GCC may warn of, except in a system header.
    void doubt(std::string_view what) const {
        if (owner == Owner::User) {
            throw Error("{}", what);
        }
    }

    Owner owner = Owner::User;  ///< Of the file that is being read.
    int standard = 0;           ///< As `__cplusplus` has it.
    bool is_strict = false;     ///< Without GNU's extensions.
    bool warns_of_comments = false;

private:
    slice::Names names_;
    std::vector<Symbol> symbols_;
    std::vector<slice::NameId> changed_;
    std::deque<std::string> texts_;
    std::deque<Macro> macros_;
};

}  // namespace cukiln::preprocess
