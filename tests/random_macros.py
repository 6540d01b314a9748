"""Seeded text that leans on macros: nesting, pasting, quoting, pragmas, and calls that span lines and headers."""

import random

OBJECTS = ["A", "B", "C", "E", "AB"]
FUNCTIONS = {"F": ["x"], "G": ["x", "y"], "H": [], "V": ["..."], "W": ["x", "..."], "S": ["x"], "FF": ["x"]}
PUNCTUATORS = ["+", "-", ">", "=", "*", "&", ".", "::", "->", "<<", ";", "!", "|", "<=", "++"]
ATOMS = ["a", "b", "L", "u8", "1", "2.5", "1e", '"s\\n"', "'c'", 'L"w"', '"t"_u', "__LINE__", "__COUNTER__", "__FILE__"]
PREDEFINED = ["__SIZE_TYPE__", "__INT64_C(1)", "GIVEN", "__has_builtin(__builtin_abs)", '_Pragma("unroll  2")']
PREDEFINED += ['_Pragma("GCC diagnostic push")', '_Pragma("push_macro(\\"C\\")")']
QUOTE = "#define QUOTE(...) QUOTED(__VA_ARGS__)\n#define QUOTED(...) #__VA_ARGS__\n"
PADDING = "// Only a header that takes some reading is recorded.\n" * 600


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def space(self, in_directive):
        rare = [" /* c */ ", " \\\n ", "/*\n*/"] + ([] if in_directive else ["\n", "\n   ", " // c\n", "\n" * 9])
        return self.random.choice(["", "", " ", " ", " ", "  "] * 3 + rare)

    def item(self, parameters, in_directive, depth):
        pick, choice = self.random.random(), self.random.choice
        if pick < 0.3 and parameters:
            name = choice(parameters).replace("...", "__VA_ARGS__")
            forms = [name] * 5 + [f"#{name}", f"# {name}", f"a ## {name}", f"F##{name}"]
            forms.append(f"{name} ## {choice([*parameters, 'B']).replace('...', 'b')}")
            forms += [name] * 5
            if name == "__VA_ARGS__":
                forms += [f", ## {name}", f"__VA_OPT__({choice(['', name, ' , A', f' {name} +'])})"]
            return choice(forms)
        if pick < 0.55 and depth < 3:
            name = choice(list(FUNCTIONS))
            count = len(FUNCTIONS[name]) + (self.random.randint(-1, 1) if name in "VW" else 0)
            arguments = ",".join(self.run(parameters, in_directive, depth + 1) for _ in range(count))
            return f"{name}{self.space(in_directive)}({arguments})"
        if pick < 0.6 and depth < 3:
            return f"({self.run(parameters, in_directive, depth + 1)})"
        return choice(choice([OBJECTS, OBJECTS, ["F", "S", "V"], PUNCTUATORS, ATOMS, ATOMS, PREDEFINED]))

    def run(self, parameters, in_directive, depth=0):
        text = self.space(in_directive)
        for _ in range(self.random.choice([0, 1, 1, 1, 2, 3])):
            item = self.item(parameters, in_directive, depth)
            text += " " if text[-1:].isalnum() or text[-1:] in "\"'_" else ""
            text += item + self.space(in_directive)
        return text

    def number(self, depth=0):
        choice = self.random.choice
        if depth > 2 or self.random.random() < 0.3:
            return choice(
                ["0", "1", "7u", "0x10", "3L", "010", "1'000", "true", "GIVEN", "none", "defined A", "defined(Q)"]
            )
        a, b, c = (self.number(depth + 1) for _ in range(3))
        binary = choice(["+", "-", "*", "/", "%", "<<", ">>", "<", ">=", "==", "!=", "&", "|", "^", "&&", "||", "and"])
        return choice([f"{a} {binary} {b}"] * 4 + [f"({a})", f"{choice('!-~')} {a}", f"{a} ? {b} : {c}"])

    def definitions(self, names):
        heads = [f"{name}({', '.join(FUNCTIONS[name])})" if name in FUNCTIONS else name for name in names]
        return "".join(
            f"#define {head} {self.run(FUNCTIONS.get(name, []), True)}\n"
            for name, head in zip(names, heads, strict=True)
        )

    def statement(self):
        name = self.random.choice(OBJECTS)
        text = self.run([], False)
        return self.random.choice(
            [f"{text}\n", f"QUOTE({text})\n"] * 4
            + [
                f"#if {self.number()}\n{text}\n# elif {self.number()}\nb\n#else\nc\n#endif\n",
                f'#pragma push_macro("{name}")\n#undef {name}\n{text}\n #pragma pop_macro("{name}")\n',
                f"F(a\n#ifdef {name}\n b\n#endif\n#pragma unroll\n)\n",
                f'{text}\n #pragma GCC  diagnostic ignored "-Wall"\n',
                f"#  pragma nv_thing {name} (  1,2 )\n",
            ]
        )


def write_files(seed, folder):
    """Returns the source's name. Some of its macros come from a system header."""
    writer = Writer(seed)
    names = [*OBJECTS, *FUNCTIONS]
    writer.random.shuffle(names)
    header = f"#pragma GCC system_header\n{PADDING}{QUOTE}{writer.definitions(names[:5])}{writer.statement()}"
    (folder / f"{seed}.h").write_text(header)
    body = "".join(writer.statement() for _ in range(5))
    (folder / f"{seed}.cc").write_text(f'{writer.definitions(names[5:])}#include "{seed}.h"\n{body}')
    return f"{seed}.cc"
