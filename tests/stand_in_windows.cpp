// Stands in for the Windows program whose name it is given. test_windows_host.py lays the copies out.
//
//   clang++, lld-link   start the real ones, which are inside the zig.exe beside them
//   ld.lld              respells MinGW's linker options for that lld-link, since zig.exe lacks the part that does so
//   clang-stuck         says that it is Clang 22, and then never ends
//   env                 as on Linux, since Wine resets some variables as it starts a program
//   vswhere             prints the file beside it
//   cl, lib             compile nothing: the output is a record of how they were called

#include <thread>

#include "plan/command/nvcc_exe.hpp"
#include "support/command_line.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace {

using namespace cukiln;

Words expanded(const Words& arguments) {
    Words words;
    for (const std::string& word : arguments) {
        append(words, word.starts_with('@') ? split_windows_line(read_file(word.substr(1))) : Words{word});
    }
    return words;
}

std::string find_library(const std::string& name, const Words& folders, bool is_static) {
    for (const std::string& folder : folders) {
        for (const std::string& file :
             {"lib" + name + (is_static ? ".a" : ".dll.a"), "lib" + name + ".a", name + ".lib"}) {
            if (const fs::path path = fs::path(folder) / file; stamp_of(path)) {
                return path.string();
            }
        }
    }
    throw Error("unable to find library -l{}", name);
}

Words as_for_lld_link(const Words& words) {
    Words folders;
    for (const std::string& word : words) {
        append(folders, word.starts_with("-L") ? Words{word.substr(2)} : Words{});
    }
    Words result{"lld-link", "-lldmingw", "-machine:x64", "-alternatename:__image_base__=__ImageBase"};
    bool is_static = false;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (one_of(*word, {"-o", "-e"})) {
            const std::string option = *word == "-o" ? "-out:" : "-entry:";
            result.push_back(option + *++word);
        } else if (*word == "-m") {
            ++word;
        } else if (word->starts_with("-B")) {
            is_static = *word == "-Bstatic";
        } else if (word->starts_with("-l")) {
            result.push_back(find_library(word->substr(2), folders, is_static));
        } else if (!starts_with_any(*word, {"-L", "--enable-auto-image-base"})) {
            result.push_back(*word == "--shared"                ? "-dll"
                             : *word == "--no-insert-timestamp" ? "-timestamp:0"
                             : word->ends_with(".def")          ? "-def:" + *word
                                                                : replace_all(*word, "--out-implib=", "-implib:"));
        }
    }
    return result;
}

void record_call(const Words& words, const Environment& environment) {
    for (const std::string& word : words) {
        if (starts_with_any(word, {"-Fo", "-Fe", "/out:"})) {
            write_file(word.substr(word[0] == '/' ? word.find(':') + 1 : 3),
                       formatted("{}\n{}\n{}\n{}\n", own_program_path(), windows_line(words),
                                 value_of(environment, "INCLUDE"), value_of(environment, "LIB")));
            return;
        }
    }
    print({std::string(plan::planner_answer), ""});
}

void stand_in(const Words& arguments) {
    Environment environment = current_environment();
    const std::string name = program_name(own_program_path());
    const fs::path folder = fs::path(own_program_path()).parent_path();
    if (name == "env") {
        auto word = arguments.begin();
        for (; word->contains("="); ++word) {
            environment[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
        }
        replace_process({word, arguments.end()}, environment);
    }
    if (name == "clang-stuck") {
        print({"22\n", ""});
        if (arguments.at(0) != "-dumpversion") {
            write_file("started", "");
            std::this_thread::sleep_for(std::chrono::minutes(2));
        }
        return;
    }
    if (name == "vswhere") {
        print({read_file(folder / "installations.txt"), ""});
        return;
    }
    if (one_of(name, {"cl", "lib"})) {
        record_call(expanded(arguments), environment);
        return;
    }
    Words command{(folder / "zig.exe").string()};
    append(command, name == "lld-link"                               ? Words{name}
                    : name == "clang++" && arguments.at(0) != "-cc1" ? Words{"clang", "--driver-mode=g++"}
                                                                     : Words{});
    append(command, name == "ld.lld" ? as_for_lld_link(expanded(arguments)) : arguments);
    replace_process(command, environment);
}

}  // namespace

int main(int argc, char** argv) {
    try {
        stand_in(own_arguments(argc, argv));
        return 0;
    } catch (const std::exception& error) {
        print({"", error.what()});
        return 1;
    }
}
