#pragma once

#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>

/// Turns what a user typed into a CUDA expression. Kernel source is trusted code, so none of the user's text is passed
/// on: each piece of the result is written here, from the tables below and from numbers that have been parsed.
// NOLINTBEGIN(misc-no-recursion): `longest` limits how deep it goes.
class Formula {
public:
    static std::string to_cuda(const std::string& text) {
        constexpr std::size_t longest = 500;
        if (text.size() > longest) {
            throw std::invalid_argument("a formula may have up to 500 characters");
        }
        Formula formula(text);
        std::string code = formula.sum();
        if (formula.next() != '\0') {
            formula.fail("an operator");
        }
        return code;
    }

private:
    explicit Formula(const std::string& text) : start_(text.c_str()), at_(start_) {}

    [[noreturn]] void fail(const std::string& expected) const {
        throw std::invalid_argument("expected " + expected + " at character " + std::to_string(at_ - start_ + 1));
    }

    char next() {
        at_ += std::strspn(at_, " \t\r");
        return *at_;
    }

    bool take(char c) { return next() == c && ++at_ != nullptr; }

    std::string sum() {
        std::string code = product();
        for (bool is_plus = false; (is_plus = take('+')) || take('-');) {
            code += (is_plus ? " + " : " - ") + product();
        }
        return "(" + code + ")";
    }

    std::string product() {
        std::string code = power();
        for (bool is_times = false; (is_times = take('*')) || take('/');) {
            code += (is_times ? " * " : " / ") + power();
        }
        return code;
    }

    std::string power() {
        if (take('-')) {
            return "(-" + power() + ")";
        }
        const std::string base = atom();
        return take('^') ? "powf(" + base + ", " + power() + ")" : base;
    }

    std::string group() {
        if (!take('(')) {
            fail("a number, a name or (");
        }
        std::string code = sum();
        if (!take(')')) {
            fail(")");
        }
        return code;
    }

    std::string atom() {
        static const std::map<std::string, std::string> values{
            {"x", "x"}, {"y", "y"}, {"r", "r"}, {"a", "a"}, {"pi", "3.14159265f"}};
        static const std::map<std::string, std::string> functions{
            {"sin", "sinf"}, {"cos", "cosf"},   {"tan", "tanf"},  {"exp", "expf"},
            {"log", "logf"}, {"sqrt", "sqrtf"}, {"abs", "fabsf"}, {"floor", "floorf"}};
        if (std::isdigit(static_cast<unsigned char>(next())) != 0) {
            char* end = nullptr;
            const float number = std::strtof(at_, &end);
            if (!std::isfinite(number)) {
                fail("a smaller number");
            }
            at_ = end;
            std::string code(32, '\0');
            code.resize(static_cast<std::size_t>(
                std::snprintf(code.data(), code.size(), "%.8ef", static_cast<double>(number))));
            return code;
        }
        const std::string name(at_, std::strspn(at_, "abcdefghijklmnopqrstuvwxyz"));
        if (!name.empty() && values.count(name) + functions.count(name) == 0) {
            fail("x, y, r, a, pi, sin, cos, tan, exp, log, sqrt, abs or floor");
        }
        at_ += name.size();
        return values.count(name) > 0 ? values.at(name) : (name.empty() ? "" : functions.at(name)) + group();
    }

    const char* start_;
    const char* at_;
};
// NOLINTEND(misc-no-recursion)
