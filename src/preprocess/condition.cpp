#include "preprocess/condition.hpp"

#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include "support/text.hpp"

namespace cukiln::preprocess {
namespace {

struct Value {
    std::uint64_t bits = 0;
    bool is_unsigned = false;

    [[nodiscard]] std::int64_t number() const { return static_cast<std::int64_t>(bits); }
    [[nodiscard]] bool is_negative() const { return !is_unsigned && number() < 0; }
};

Value truth(bool holds) { return {holds ? 1U : 0U}; }

[[noreturn]] void refuse() { throw Error("an unusual condition"); }

/// 0 for anything but a binary operator.
int precedence_of(std::string_view symbol) {
    constexpr std::array<std::pair<std::string_view, int>, 18> operators{{{"&&", 2},
                                                                          {"||", 1},
                                                                          {"==", 6},
                                                                          {"!=", 6},
                                                                          {">=", 7},
                                                                          {"<=", 7},
                                                                          {">", 7},
                                                                          {"<", 7},
                                                                          {"+", 9},
                                                                          {"-", 9},
                                                                          {"*", 10},
                                                                          {"/", 10},
                                                                          {"%", 10},
                                                                          {"<<", 8},
                                                                          {">>", 8},
                                                                          {"&", 5},
                                                                          {"^", 4},
                                                                          {"|", 3}}};
    const auto* const found = std::ranges::find(operators, symbol, &std::pair<std::string_view, int>::first);
    return found == operators.end() ? 0 : found->second;
}

Value number_of(std::string_view text) {
    const std::string digits = lower_case(replace_all(text, "'", ""));
    const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : digits.starts_with('0') ? 8 : 10;
    Value value;
    const auto [end, error] = std::from_chars(digits.data() + (base == 16 || base == 2 ? 2 : 0),
                                              digits.data() + digits.size(), value.bits, base);
    const std::string_view suffix = end;
    value.is_unsigned = suffix.contains("u") || (value.number() < 0 && base != 10);
    if (error != std::errc{} || value.is_negative() ||
        !one_of(suffix, {"", "u", "l", "ul", "lu", "ll", "ull", "llu"}) || text.contains("lL") || text.contains("Ll")) {
        refuse();
    }
    return value;
}

Value shifted(Value left, Value right, bool to_left) {
    constexpr std::uint64_t width = 64;
    if (right.bits >= width || (to_left && !left.is_unsigned && (left.bits >> (width - 1 - right.bits)) != 0)) {
        refuse();
    }
    return {to_left            ? left.bits << right.bits
            : left.is_unsigned ? left.bits >> right.bits
                               : static_cast<std::uint64_t>(left.number() >> right.bits),
            left.is_unsigned};
}

template <typename Number>
Value computed(std::string_view symbol, Number a, Number b) {
    constexpr bool is_unsigned = std::is_unsigned_v<Number>;
    Number result = 0;
    bool overflows = false;
    switch (symbol[0]) {
        case '=': return truth(a == b);
        case '!': return truth(a != b);
        case '<': return truth(symbol.size() == 1 ? a < b : a <= b);
        case '>': return truth(symbol.size() == 1 ? a > b : a >= b);
        case '+': overflows = __builtin_add_overflow(a, b, &result); break;
        case '-': overflows = __builtin_sub_overflow(a, b, &result); break;
        case '*': overflows = __builtin_mul_overflow(a, b, &result); break;
        case '&': result = a & b; break;
        case '|': result = a | b; break;
        case '^': result = a ^ b; break;
        default:
            if (b == 0 || (!is_unsigned && a == std::numeric_limits<Number>::min())) {
                refuse();
            }
            result = symbol == "/" ? a / b : a % b;
    }
    if (overflows && !is_unsigned) {
        refuse();
    }
    return {static_cast<std::uint64_t>(result), is_unsigned};
}

// NOLINTBEGIN(misc-no-recursion): as deep as the condition nests, which has a limit.
class Parser {
public:
    Parser(Expander& line, Symbols& symbols, bool warns_of_undefined)
        : line_(line), symbols_(symbols), warns_of_undefined_(warns_of_undefined) {}

    bool run() && {
        advance();
        const Value value = choice(true);
        return token_.kind == Kind::End ? value.bits != 0 : (refuse(), false);
    }

private:
    Token advance() {
        is_from_macro_ = !line_.is_at_input();
        Token next = line_.next();
        is_from_macro_ |= !line_.is_at_input();
        if (next.kind == Kind::Name && symbols_[next.name].is_operator) {
            next.kind = Kind::Punctuator;
            next.text = next.text == "and" ? "&&" : next.text == "or" ? "||" : next.text == "not" ? "!" : next.text;
        }
        return std::exchange(token_, next);
    }

    void expect(char punctuator) {
        if (!advance().is(punctuator)) {
            refuse();
        }
    }

    Value is_defined() {
        if (is_from_macro_) {
            symbols_.doubt("`defined` from a macro");
        }
        Token name = line_.next_unexpanded();
        const bool is_enclosed = name.is('(');
        name = is_enclosed ? line_.next_unexpanded() : name;
        if (name.kind != Kind::Name || symbols_[name.name].is_operator ||
            (is_enclosed && !line_.next_unexpanded().is(')'))) {
            refuse();
        }
        const bool result = symbols_[name.name].macro != nullptr;
        advance();
        return truth(result);
    }

    /// `counts` is false in an operand that `&&`, `||` or `?` passes over.
    Value operand(bool counts) {
        if (token_.text == "defined") {
            return is_defined();
        }
        const Token token = advance();
        if (token.kind == Kind::Number) {
            return number_of(token.text);
        }
        if (token.kind == Kind::Name) {
            if (counts && warns_of_undefined_ && !one_of(token.text, {"true", "false"})) {
                symbols_.doubt("an undefined name in a condition");
            }
            return truth(token.text == "true");
        }
        constexpr int deepest = 200;
        if (!one_of(token.text, {"(", "!", "-", "+", "~"}) || ++depth_ > deepest) {
            refuse();
        }
        const Value value = token.is('(') ? choice(counts) : operand(counts);
        --depth_;
        switch (token.text[0]) {
            case '(': expect(')'); return value;
            case '!': return truth(value.bits == 0);
            case '~': return {~value.bits, value.is_unsigned};
            default: return combined(token.text, {}, value);
        }
    }

    Value combined(std::string_view symbol, Value left, Value right) {
        if (symbol == "<<" || symbol == ">>") {
            return shifted(left, right, symbol == "<<");
        }
        if (!left.is_unsigned && !right.is_unsigned) {
            return computed(symbol, left.number(), right.number());
        }
        return computed(symbol, as_unsigned(left), as_unsigned(right));
    }

    [[nodiscard]] std::uint64_t as_unsigned(Value value) const {
        if (value.is_negative()) {
            symbols_.doubt("a negative number that becomes unsigned");
        }
        return value.bits;
    }

    Value binary(int lowest, bool counts) {
        Value left = operand(counts);
        for (int precedence = 0;
             token_.kind == Kind::Punctuator && (precedence = precedence_of(token_.text)) >= lowest;) {
            const std::string_view symbol = advance().text;
            const bool is_logical = symbol == "&&" || symbol == "||";
            const bool is_settled = is_logical && (left.bits != 0) == (symbol == "||");
            const Value right = binary(precedence + 1, counts && !is_settled);
            left = is_logical ? truth((is_settled ? left : right).bits != 0) : combined(symbol, left, right);
        }
        return left;
    }

    Value choice(bool counts) {
        const Value condition = binary(1, counts);
        if (!token_.is('?')) {
            return condition;
        }
        constexpr int most_choices = 200;
        if (++choices_ > most_choices) {
            refuse();
        }
        advance();
        const Value yes = choice(counts && condition.bits != 0);
        expect(':');
        const Value no = choice(counts && condition.bits == 0);
        if (!yes.is_unsigned && !no.is_unsigned) {
            return condition.bits != 0 ? yes : no;
        }
        return {std::array{as_unsigned(no), as_unsigned(yes)}[condition.bits != 0 ? 1 : 0], true};
    }

    Expander& line_;
    Symbols& symbols_;
    bool warns_of_undefined_;
    Token token_;
    bool is_from_macro_ = false;
    int depth_ = 0;
    int choices_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

bool evaluate_condition(Expander& line, Symbols& symbols, bool warns_of_undefined) {
    return Parser(line, symbols, warns_of_undefined).run();
}

}  // namespace cukiln::preprocess
